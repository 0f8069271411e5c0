//! `cargo xtask release`.

use std::path::Path;

use anyhow::{Result, ensure};
use semver::Version;
use xshell::cmd;

use crate::python::Environment;
use crate::workspace::{Profile, Workspace};
use crate::{edits, lint, readmes, test};

/// Sets the versions, dates the changelog, checks, packages and tags. Publishes nothing
#[derive(clap::Args)]
pub struct Options {
    /// The new version, such as 0.2.0
    version: Version,
    /// Commit and tag in this checkout, in place of a dry run in a clone under target/
    #[arg(long)]
    execute: bool,
    /// Leave out `test` and `lint`, if they have just passed
    #[arg(long)]
    skip_checks: bool,
}

pub fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    let (shell, version) = (&workspace.shell, &options.version);
    let changes = cmd!(shell, "git status --porcelain").read()?;
    ensure!(changes.is_empty(), "commit or remove these first:\n{changes}");
    let tag = format!("v{version}");
    ensure!(cmd!(shell, "git tag --list {tag}").read()?.is_empty(), "the tag {tag} exists");

    let products = workspace.target.join("dist").join(&tag);
    if options.execute {
        build(workspace, options, &products)?;
        cmd!(shell, "git add --all").run()?;
        cmd!(shell, "git commit --message").arg(format!("Release {version}")).run()?;
        cmd!(shell, "git tag --annotate {tag} --message")
            .arg(format!("knotwork {version}"))
            .run()?;
        println!("Committed and tagged {tag}.");
    } else {
        let clone = fresh_clone(workspace)?;
        build(&clone, options, &products)?;
        cmd!(clone.shell, "git --no-pager diff --stat").run()?;
        println!("A dry run: --execute commits these changes and tags {tag}.");
    }
    println!("Nothing was published. The files are in {}.", products.display());
    Ok(())
}

/// A clone whose builds are kept apart from the checkout's, and from one dry run to the next.
fn fresh_clone(workspace: &Workspace) -> Result<Workspace> {
    let (shell, root) = (&workspace.shell, &workspace.root);
    let folder = workspace.target.join("dry-run/clone");
    shell.remove_path(&folder)?;
    cmd!(shell, "git clone --quiet {root} {folder}").run()?;
    let clone = Workspace::at(&folder)?;
    Ok(clone.building_in(workspace.target.join("dry-run/target")))
}

/// Edits the tree, checks it, and fills a folder with the crates, the archive and the wheel.
fn build(workspace: &Workspace, options: &Options, products: &Path) -> Result<()> {
    let (shell, version) = (&workspace.shell, &options.version);
    let today = jiff::Timestamp::now().strftime("%F").to_string();
    let manifest = edits::with_version(&shell.read_file("Cargo.toml")?, version)?;
    let changelog = edits::dated(&shell.read_file("CHANGELOG.md")?, version, &today)?;
    shell.write_file("Cargo.toml", manifest)?;
    shell.write_file("CHANGELOG.md", changelog)?;
    cmd!(shell, "cargo update --workspace").run()?;
    readmes::write(workspace)?;

    // The packages have new versions now.
    let workspace = &Workspace::at(&workspace.root)?.building_in(workspace.target.clone());
    if !options.skip_checks {
        test::run(workspace, &[])?;
        lint::run(workspace)?;
    }
    shell.remove_path(products)?;
    shell.create_dir(products)?;
    for archive in workspace.package_crates(&["--allow-dirty"])? {
        shell.copy_file(archive, products)?;
    }
    archive_binary(workspace, version, products)?;
    Environment::required(workspace)?.build_wheel(&workspace.shell, Profile::Release, products)?;
    Ok(())
}

/// Packs the command line with its README, licences and shell completions.
fn archive_binary(workspace: &Workspace, version: &Version, products: &Path) -> Result<()> {
    let shell = &workspace.shell;
    cmd!(shell, "cargo build --release --locked --package knotwork-cli").run()?;
    let binary = Profile::Release.binary(workspace, "knotwork");
    let name = format!("knotwork-{version}-{}", cmd!(shell, "rustc --print host-tuple").read()?);
    let folder = shell.create_dir(products.join(&name))?;
    shell.copy_file(&binary, &folder)?;
    for file in ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        shell.copy_file(file, &folder)?;
    }
    for (kind, file) in [("bash", "knotwork.bash"), ("fish", "knotwork.fish"), ("zsh", "_knotwork")]
    {
        let script = cmd!(shell, "{binary} completions {kind}").output()?.stdout;
        shell.write_file(folder.join("completions").join(file), script)?;
    }
    cmd!(shell, "tar -czf {products}/{name}.tar.gz -C {products} {name}").run()?;
    Ok(shell.remove_path(folder)?)
}
