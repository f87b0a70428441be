name: Registry
description: Logs in to the repository's registry, and names it in REGISTRY.

runs:
  using: composite
  steps:
    # buildah, helm and cosign all read Docker's credentials. An image's name has no capitals.
    - shell: bash
      env:
        TOKEN: ${{ github.token }}
      run: |
        docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
        echo "REGISTRY=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" >>"$GITHUB_ENV"
