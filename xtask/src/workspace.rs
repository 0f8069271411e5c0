//! The checkout, as cargo describes it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use xshell::{Shell, cmd};

pub struct Workspace {
    /// Runs commands at the root.
    pub shell: Shell,
    pub root: PathBuf,
    pub target: PathBuf,
    pub packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Metadata {
    workspace_root: PathBuf,
    target_directory: PathBuf,
    packages: Vec<Package>,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub manifest_path: PathBuf,
    pub targets: Vec<Target>,
    /// The registries that it may go to, if they are limited.
    publish: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: Vec<String>,
    pub src_path: PathBuf,
}

impl Package {
    pub fn targets_of(&self, kind: &str) -> impl Iterator<Item = &Target> {
        self.targets.iter().filter(move |target| target.kind.iter().any(|its| its == kind))
    }
}

impl Workspace {
    /// The workspace that holds a folder.
    pub fn at(folder: &Path) -> Result<Self> {
        let shell = Shell::new()?;
        shell.change_dir(folder);
        let json = cmd!(shell, "cargo metadata --no-deps --format-version 1").read()?;
        let Metadata { workspace_root: root, target_directory: target, packages } =
            serde_json::from_str(&json)?;
        shell.change_dir(&root);
        Ok(Self { shell, root, target, packages })
    }

    /// The same sources, built in another target directory.
    pub fn building_in(self, target: PathBuf) -> Self {
        self.shell.set_var("CARGO_TARGET_DIR", &target);
        Self { target, ..self }
    }

    pub fn package(&self, name: &str) -> Result<&Package> {
        let found = self.packages.iter().find(|package| package.name == name);
        found.with_context(|| format!("the workspace has no package {name}"))
    }

    pub fn published(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().filter(|package| package.publish.is_none())
    }

    /// Runs `cargo package` on the published crates, and returns their archives.
    pub fn package_crates(&self, flags: &[&str]) -> Result<Vec<PathBuf>> {
        let unpublished = self.packages.iter().filter(|package| package.publish.is_some());
        let excluded = unpublished.flat_map(|package| ["--exclude", &package.name]);
        cmd!(self.shell, "cargo package --workspace {excluded...} {flags...}").run()?;
        let archive = |package: &Package| format!("{}-{}.crate", package.name, package.version);
        Ok(self.published().map(|it| self.target.join("package").join(archive(it))).collect())
    }
}

/// How to build.
#[derive(Clone, Copy)]
pub enum Profile {
    Dev,
    Release,
}

impl Profile {
    pub fn name(self) -> &'static str {
        match self {
            Self::Dev => "dev",
            Self::Release => "release",
        }
    }

    /// Where a program that is built so ends up.
    pub fn binary(self, workspace: &Workspace, name: &str) -> PathBuf {
        let folder = match self {
            Self::Dev => "debug",
            Self::Release => "release",
        };
        workspace.target.join(folder).join(format!("{name}{}", std::env::consts::EXE_SUFFIX))
    }
}
