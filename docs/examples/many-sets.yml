# All the sets of fieldwise.yaml, with one job and one comment for each environment. Put that file in the repository's root.
name: Deploy

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      sets:
        description: The sets to apply, with commas between them. When empty, all
      force:
        description: Take fields that other managers own
        type: boolean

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
          - { environment: staging, suffix: STAGING }
          - { environment: production, suffix: PRODUCTION }
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/fieldwise@v1
        with:
          environment: ${{ matrix.environment }}
          sets: ${{ inputs.sets }}
          force-conflicts: ${{ inputs.force }}
          # It must have the context that the file names for the environment.
          kubeconfig: ${{ secrets[format('KUBECONFIG_{0}', matrix.suffix)] }}
          secrets: |
            DATABASE_PASSWORD=${{ secrets[format('DATABASE_PASSWORD_{0}', matrix.suffix)] }}
