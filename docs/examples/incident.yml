# For an incident: suspend, status, apply an earlier commit, and resume. Start it on main, once for each command.
# Give it the same inputs as the deploy. It has no concurrency group, so that a suspension does not wait behind the
# deploys that it is meant to stop. The set's lock still keeps two applies apart.
name: Incident

on:
  workflow_dispatch:
    inputs:
      command:
        type: choice
        options: [status, suspend, apply, resume]
        description: What to do
      reason:
        type: string
        description: "For suspend: why, in one line"
      commit:
        type: string
        description: "For apply: the commit or tag to go back to"
      force:
        type: boolean
        description: "For apply: take fields that other managers own"

permissions:
  contents: read

jobs:
  incident:
    runs-on: ubuntu-latest
    steps:
      # With a fieldwise.yaml, every command needs the checkout: remove this step's condition.
      - uses: actions/checkout@v7
        if: inputs.command == 'apply'
        with:
          fetch-depth: 0
      # Any other commit, such as a pull request's, would reach the cluster without ever having been merged.
      - name: Check out the commit, if it is on this branch
        if: inputs.command == 'apply'
        env:
          COMMIT: ${{ inputs.commit }}
        run: |
          sha=$(git rev-parse --verify --quiet --end-of-options "$COMMIT^{commit}") || sha=
          if [[ -z $sha ]] || ! git merge-base --is-ancestor "$sha" HEAD; then
            echo "::error::The input \"commit\" names no commit or tag of this branch."
            exit 1
          fi
          git checkout --detach "$sha"
      - uses: OWNER/fieldwise@v1
        with:
          command: ${{ inputs.command }}
          reason: ${{ inputs.reason }}
          name: shop
          namespace: shop
          path: k8s/overlays/production
          kubeconfig: ${{ secrets.KUBECONFIG }}
          force-conflicts: ${{ inputs.force }}
