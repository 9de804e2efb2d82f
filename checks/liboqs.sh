# 1,000 exchanges a level with liboqs in each direction, and one round of the benchmark.
need_debian cmake libclang-dev
cargo test --locked --release -p velo-bench --test liboqs
cargo run -q --locked --release -p velo-bench -- --rounds 1 --levels 1 >/dev/null
