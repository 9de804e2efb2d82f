//! Stands for any other Rust static library. It uses the parts of the standard library that clash.

#[unsafe(no_mangle)]
pub extern "C" fn neighbour() {
    if std::panic::catch_unwind(|| panic!("on purpose")).is_err() {
        println!("the neighbour caught its panic");
    }
}
