# Repeats the certificates of BGF's failure rates, which the README cites.
"$(executables build -q --release -p velo-cli)" dfr verify docs/certificates/*.json
