# Google GKE with no stored credentials, through Workload Identity Federation. The service account may call
# container.clusters.get and is bound to a role in the cluster.
name: Deploy

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      force:
        type: boolean
        description: Take fields that other managers own

permissions:
  contents: read
  pull-requests: write
  id-token: write

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  deploy:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: google-github-actions/auth@v3
        with:
          workload_identity_provider: ${{ vars.GCP_IDENTITY_PROVIDER }}
          service_account: ${{ vars.GCP_SERVICE_ACCOUNT }}
      # Sets KUBECONFIG, which Fieldwise reads when it is given no kubeconfig.
      - uses: google-github-actions/get-gke-credentials@v3
        with:
          cluster_name: production
          location: europe-west1
      - uses: OWNER/fieldwise@v1
        with:
          name: shop
          namespace: shop
          path: k8s/overlays/production
          force-conflicts: ${{ inputs.force }}
