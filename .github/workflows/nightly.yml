# Verifies each new CLI version on three systems and opens one pull request with the evidence.
# It has no pull_request trigger, because the live run holds the vendors' keys.
name: Nightly

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: clivet-nightly

defaults:
  run:
    shell: bash

env:
  SOURCE: "." # What pip installs clivet from.
  PATHS: "scenarios probes"
  EVIDENCE: reports/evidence
  PAGE: docs/tested-versions.md
  BRANCH: clivet/nightly

jobs:
  verify:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        cli: [claude, codex, grok]
        include:
          - {cli: claude, key: ANTHROPIC_API_KEY}
          - {cli: codex, key: OPENAI_API_KEY}
          - {cli: grok, key: XAI_API_KEY}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      CLI: ${{ matrix.cli }}
      HAS_KEY: ${{ secrets[matrix.key] != '' }}
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/setup-python@v7
        with: {python-version: "3.15"}
      - uses: actions/setup-node@v7
        with: {node-version: 26, package-manager-cache: false}
      - name: Allow the sandboxes
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap socat
          sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install clivet
        id: install
        run: python -m pip install "${SOURCE:?set the repository variable CLIVET_SOURCE}"

      - name: Run the scripted model on every version since the last one recorded
        run: |
          since=latest
          if [ -d "$EVIDENCE" ]; then
            since=$(clivet report --evidence "$EVIDENCE" --format json | jq -j '.clis[env.CLI][-1] // "latest"')
          fi
          echo "SINCE=$since" >> "$GITHUB_ENV"
          read -ra paths <<< "$PATHS"
          # Exit code 5 means that nothing was missing.
          clivet run "${paths[@]}" --cli "$CLI@$since..latest" --missing --evidence "$EVIDENCE" || [ $? = 5 ]

      - name: Survey the same versions
        if: ${{ !cancelled() && env.SINCE && runner.os == 'Linux' }}
        run: clivet survey "$CLI@$SINCE..latest" --evidence "$EVIDENCE"

      - name: Run the live model on the latest version
        if: ${{ !cancelled() && steps.install.outcome == 'success' && env.HAS_KEY == 'true' && !startsWith(github.event_name, 'pull_request') }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          XAI_API_KEY: ${{ secrets.XAI_API_KEY }}
        run: |
          read -ra arguments <<< "$PATHS"
          # Only Linux has the file sandbox. Elsewhere the runner, which is thrown away, is the limit.
          [ "$RUNNER_OS" = Linux ] || arguments+=(--unconfined)
          clivet run "${arguments[@]}" --cli "$CLI@latest" --live --missing --evidence "$EVIDENCE" || [ $? = 5 ]

      - name: Gather the new records and surveys
        if: ${{ !cancelled() }}
        run: |
          mkdir "$RUNNER_TEMP/new"
          mkdir -p "$EVIDENCE" && cd "$EVIDENCE"
          # A survey is written again when clivet has gained a situation.
          git ls-files --others --modified -z | while IFS= read -rd '' file; do
            mkdir -p "$RUNNER_TEMP/new/$(dirname "$file")"
            cp "$file" "$RUNNER_TEMP/new/$file"
          done
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: evidence-${{ matrix.os }}-${{ matrix.cli }}
          path: ${{ runner.temp }}/new
          if-no-files-found: ignore

  publish:
    needs: verify
    if: ${{ !cancelled() }} # A claim that broke is what the pull request is for.
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with: {python-version: "3.15"}
      - name: Install clivet
        run: python -m pip install "${SOURCE:?set the repository variable CLIVET_SOURCE}"
      - name: Note the versions recorded so far
        run: |
          touch "$RUNNER_TEMP/before"
          if [ -d "$EVIDENCE" ]; then
            clivet report --evidence "$EVIDENCE" --format json |
              jq -r '.clis | to_entries[] | select(.value != []) | "\(.key) \(.value[-1])"' > "$RUNNER_TEMP/before"
          fi
      - uses: actions/download-artifact@v8
        with:
          pattern: evidence-*
          path: ${{ env.EVIDENCE }}
          merge-multiple: true

      - name: Open or update the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          clivet report --evidence "$EVIDENCE" --out "$PAGE"
          [ -n "$(git status --porcelain -- "$PAGE" "$EVIDENCE/surveys")" ] || exit 0

          printf 'New evidence from the nightly run.\n\n' > "$RUNNER_TEMP/changes"
          while read -r cli version; do
            # It fails if the two versions have nothing in common, and the page is still wanted.
            clivet diff "$cli" "$version" --no-run --evidence "$EVIDENCE" --format md || true
          done < "$RUNNER_TEMP/before" >> "$RUNNER_TEMP/changes"
          cat "$RUNNER_TEMP/changes" >> "$GITHUB_STEP_SUMMARY"
          head -c 60000 "$RUNNER_TEMP/changes" > "$RUNNER_TEMP/body" # GitHub refuses a longer one.

          git switch -C "$BRANCH"
          git add -- "$EVIDENCE" "$PAGE"
          git -c user.name="github-actions[bot]" -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit -m "Record the nightly evidence"
          git push --force origin "$BRANCH"
          if [ -n "$(gh pr list --head "$BRANCH" --json number --jq '.[].number')" ]; then
            gh pr edit "$BRANCH" --body-file "$RUNNER_TEMP/body"
          else
            gh pr create --head "$BRANCH" --title "Record the nightly evidence" --body-file "$RUNNER_TEMP/body"
          fi
      - name: Render the HTML page
        run: clivet report --evidence "$EVIDENCE" --out "$RUNNER_TEMP/tested-versions.html"
      - uses: actions/upload-artifact@v7
        with:
          name: tested-versions
          path: ${{ runner.temp }}/tested-versions.html
