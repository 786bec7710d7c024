//! The files under rules/ are compiled in, so a change to that folder must cause a rebuild.

fn main() {
    println!("cargo::rerun-if-changed=rules");
}
