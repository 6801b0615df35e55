# One job, and one comment, for each environment. Each name, namespace and cluster has its own comment.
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
    strategy:
      # A failure in one environment must not cancel another's apply half way.
      fail-fast: false
      matrix:
        include:
          - { environment: staging, secret: KUBECONFIG_STAGING }
          - { environment: production, secret: KUBECONFIG_PRODUCTION }
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/fieldwise@v1
        with:
          name: shop
          namespace: shop
          path: charts/shop
          values: environments/${{ matrix.environment }}.yaml
          kubeconfig: ${{ secrets[matrix.secret] }}
          force-conflicts: ${{ inputs.force }}
