//! Compiles the one function that Rust cannot express.

fn main() {
    println!("cargo::rerun-if-changed=src/boundary/raise.c");
    cc::Build::new().file("src/boundary/raise.c").compile("velo_raise");
}
