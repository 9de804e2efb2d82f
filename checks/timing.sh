# The dudect-style timing test: [SAMPLES [BACKEND]]. It needs an idle machine, so CI does not run it.
cargo run -q --locked --release -p velo-assurance --bin timing -- "$@"
