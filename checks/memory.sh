# No secret is left in memory, and the stack is small enough. Prints the stack's peaks.
cargo test -q --locked --release -p velo-assurance --test residue
echo "KiB of stack, with an allocator:"
cargo run -q --locked --release -p velo-bare --example stack --features alloc
echo "KiB of stack, without one:"
cargo run -q --locked --release -p velo-bare --example stack
