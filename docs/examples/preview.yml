# Gives each pull request a copy of the set in the namespace shop-pr-<number>, and destroys it when the pull request closes.
name: Preview

on:
  pull_request:
    types: [opened, synchronize, reopened]
  # GitHub starts no pull_request run for a pull request that has conflicts, so its copy would stay.
  # This event runs the default branch's version of this file.
  pull_request_target:
    types: [closed]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: ${{ github.workflow }}-${{ github.event.number }}
  cancel-in-progress: true

env:
  IMAGE: registry.example.com/shop/web

jobs:
  preview:
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - name: Build and push the image
        if: github.event.action != 'closed'
        env:
          REGISTRY_TOKEN: ${{ secrets.REGISTRY_TOKEN }}
        run: |
          docker login registry.example.com --username preview --password-stdin <<<"$REGISTRY_TOKEN"
          docker build --tag "$IMAGE:$GITHUB_SHA" .
          docker push "$IMAGE:$GITHUB_SHA"
      - uses: OWNER/fieldwise@v1
        with:
          name: shop
          path: k8s
          ephemeral: true
          images: ${{ env.IMAGE }}:${{ github.sha }}
          # The Ingress has "host: ${HOST}".
          vars: HOST=shop-pr-${{ github.event.number }}.preview.example.com
          kubeconfig: ${{ secrets.KUBECONFIG_EPHEMERAL }}
