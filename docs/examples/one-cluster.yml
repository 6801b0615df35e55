# Plans on pull requests, applies on a merge, and applies by hand with an optional force.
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

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  deploy:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/fieldwise@v1
        with:
          name: shop
          namespace: shop
          path: k8s/overlays/production
          kubeconfig: ${{ secrets.KUBECONFIG }}
          force-conflicts: ${{ inputs.force }}
