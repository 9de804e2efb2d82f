# 1,000 exchanges a level with liboqs in each direction, and one round of the benchmark. `full` adds its lab.
need_debian cmake libclang-dev
bench=(--locked --release -p velo-bench)
is_full || bench+=(--no-default-features)
cargo test "${bench[@]}" --test liboqs
cargo run -q "${bench[@]}" -- --rounds 1 --levels 1 >/dev/null
