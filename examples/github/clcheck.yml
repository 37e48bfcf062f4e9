# Copy to .github/workflows/, and set the repository variable CLCHECK_DEB to the address of clcheck's .deb.
name: clcheck

on:
  push:
    branches: [main]
  pull_request:

permissions:
  actions: read # The upload needs this in a private repository.
  contents: read
  security-events: write

jobs:
  clcheck:
    runs-on: ubuntu-latest
    container: debian:12 # The system on which the .deb was built.
    steps:
      # First, since without git the checkout would not be a repository.
      - name: Install clcheck
        env:
          CLCHECK_DEB: ${{ vars.CLCHECK_DEB }}
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates curl git
          curl --fail --location --output /tmp/clcheck.deb "$CLCHECK_DEB"
          apt-get install -y /tmp/clcheck.deb

      - uses: actions/checkout@v4

      - name: Check
        run: clcheck --format sarif -o clcheck.sarif .

      # Findings fail the step above, and must still be uploaded.
      - name: Upload the findings
        if: ${{ !cancelled() && hashFiles('clcheck.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: clcheck.sarif
          category: clcheck
