//! `cargo xtask lint`.

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::python::Environment;
use crate::workspace::Workspace;

/// The crates that are meant to be light enough to depend on alone.
const TOOLKIT: [&str; 3] = ["knotwork-basis", "knotwork-constraints", "knotwork-solve"];

/// Runs every check, even after one has failed.
pub fn run(workspace: &Workspace) -> Result<()> {
    let shell = &workspace.shell;
    let python = Environment::required(workspace)?;
    let checks = [
        cmd!(shell, "cargo fmt --all --check"),
        cmd!(shell, "cargo clippy --workspace --all-targets --all-features -- -D warnings"),
        cmd!(shell, "cargo doc --workspace --all-features --no-deps")
            .env("RUSTDOCFLAGS", "-D warnings"),
        python.command(shell, "ruff").arg("check"),
        python.command(shell, "ruff").args(["format", "--check"]),
        python.command(shell, "mypy"),
    ];
    let mut failures: Vec<_> =
        checks.iter().filter_map(|check| Some(check.run().err()?.to_string())).collect();
    for name in TOOLKIT {
        let tree = cmd!(shell, "cargo tree --package {name} --edges normal,build --prefix none");
        let tree = tree.read()?;
        failures.extend(heavy_crates(&tree).map(|heavy| format!("{name} pulls in {heavy}")));
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

/// The crates in a listing that bring Arrow, a command line, a system library or a C compiler.
fn heavy_crates(tree: &str) -> impl Iterator<Item = &str> {
    tree.lines().filter_map(|line| line.split(' ').next()).filter(|name| {
        ["arrow", "parquet", "clap", "indicatif"].iter().any(|start| name.starts_with(start))
            || ["-sys", "-src", "lapack"].iter().any(|end| name.ends_with(end))
            || ["cc", "cmake", "pkg-config"].contains(name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heavy_crates_are_picked_out() {
        let tree = "faer v0.24.0\narrow-array v60.0.0\nlibc v0.2.1\nzstd-sys v2.0.0 (*)\ncc v1.2.0";
        assert_eq!(heavy_crates(tree).collect::<Vec<_>>(), ["arrow-array", "zstd-sys", "cc"]);
    }
}
