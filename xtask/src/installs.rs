//! `cargo xtask installs`: installs the last commit in each way that a user might.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::manual::{self, Scratch};
use crate::python::Environment;
use crate::workspace::{Profile, Workspace};
use crate::{markdown, readmes};

/// The dependencies of each fresh project.
const PROJECTS: [&[&str]; 3] =
    [&["knotwork-basis"], &["knotwork-constraints", "knotwork-solve"], &["knotwork-model"]];

/// The file, within its crate, that the example of knotwork-model loads.
const SAVED_MODEL: &str = "tests/saved/version-1/line.model.json";

/// Installs the last commit outside the checkout, in each way that a user might, and runs it
#[derive(clap::Args)]
pub struct Options {
    /// The installs to try [default: all]
    installs: Vec<Install>,
    /// Build with optimisation
    #[arg(long)]
    release: bool,
    /// A target directory to keep, which makes the next run quicker [default: a temporary one]
    #[arg(long, value_name = "FOLDER")]
    target_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Install {
    /// Fresh projects on single crates, which run those crates' front pages
    Libraries,
    /// The command line from the packaged crates, which runs the README's commands
    CliCrates,
    /// The command line from a git URL
    CliGit,
    /// The wheel from a file, which runs the README's Python
    WheelFile,
    /// The wheel from a git URL
    WheelGit,
}

struct Trial {
    /// A clone of the checkout.
    clone: Workspace,
    /// Runs commands in a folder outside any workspace.
    shell: Shell,
    profile: Profile,
}

pub fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    let (folder, shell, root) = (tempfile::tempdir()?, Shell::new()?, &workspace.root);
    let target = options.target_dir.clone().unwrap_or_else(|| folder.path().join("target"));
    let target = std::path::absolute(target)?;
    shell.change_dir(folder.path());
    shell.set_var("CARGO_TARGET_DIR", &target);
    // As in the workspace, so that all the installs share their compiled dependencies.
    shell.set_var("CARGO_PROFILE_DEV_DEBUG", "false");
    cmd!(shell, "git clone --quiet {root} clone").run()?;
    let clone = Workspace::at(&folder.path().join("clone"))?.building_in(target);
    let profile = if options.release { Profile::Release } else { Profile::Dev };
    let trial = Trial { clone, shell, profile };

    let all = <Install as clap::ValueEnum>::value_variants();
    let mut failures = Vec::new();
    for &install in if options.installs.is_empty() { all } else { &options.installs } {
        match trial.attempt(install) {
            Ok(()) => println!("{install:?} works."),
            Err(error) => failures.push(format!("{install:?}: {error:#}")),
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

impl Trial {
    fn attempt(&self, install: Install) -> Result<()> {
        let url = format!("file://{}", self.clone.root.display());
        let prefix = self.shell.current_dir().join(format!("{install:?}"));
        match install {
            Install::Libraries => PROJECTS.iter().try_for_each(|crates| self.project(crates)),
            Install::CliCrates => {
                let source = ["--path", "crates/knotwork-cli", "--config", self.unpack_crates()?];
                self.command_line(&source, &prefix)
            }
            Install::CliGit => {
                self.command_line(&["--git", &url, "--locked", "knotwork-cli"], &prefix)
            }
            Install::WheelFile => {
                let builder = Environment::at(&self.shell, prefix.join("builder"))?;
                builder.install(&self.shell).arg("maturin").run()?;
                let wheel = builder.build_wheel(&self.clone.shell, self.profile, &prefix)?;
                self.python_package(wheel.as_ref(), &prefix)
            }
            Install::WheelGit => self.python_package(format!("git+{url}").as_ref(), &prefix),
        }
    }

    /// Unpacks the packaged crates, and returns the cargo settings that put them in place of the
    /// registry's.
    fn unpack_crates(&self) -> Result<&'static str> {
        let (shell, settings) = (&self.shell, "packaged.toml");
        if !shell.path_exists(settings) {
            let mut patches = String::from("[patch.crates-io]\n");
            let archives = self.clone.package_crates(&["--no-verify"])?;
            for (package, archive) in self.clone.published().zip(archives) {
                let folder = shell.create_dir(Path::new("crates").join(&package.name))?;
                // With today's dates, or a kept target directory would pass for up to date.
                cmd!(shell, "tar -xmzf {archive} --strip-components 1 -C {folder}").run()?;
                patches += &format!("{} = {{ path = '{}' }}\n", package.name, folder.display());
            }
            shell.write_file(settings, patches)?;
        }
        Ok(settings)
    }

    /// Makes a project that depends on some crates, and runs their front pages as its doctests.
    fn project(&self, crates: &[&str]) -> Result<()> {
        let (shell, settings) = (&self.shell, self.unpack_crates()?);
        let name = format!("uses-{}", crates[0]);
        let mut manifest =
            format!("[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n[dependencies]\n");
        let mut pages = String::new();
        for name in crates {
            let package = self.clone.package(name)?;
            manifest += &format!("{name} = '{}'\n", package.version);
            let page = readmes::front_page(package)?;
            let has_example = markdown::blocks(&page).any(|block| block.is_rust());
            ensure!(has_example, "the front page of {name} has no example");
            pages += &page;
        }
        // The crates' matrices are nalgebra's, so a user who makes one depends on it too.
        if pages.contains(" nalgebra::") {
            manifest += &format!("nalgebra = {}\n", self.requirement("nalgebra")?);
        }
        if pages.contains(SAVED_MODEL) {
            let model = shell.read_file(format!("crates/knotwork-model/{SAVED_MODEL}"))?;
            shell.write_file(format!("{name}/{SAVED_MODEL}"), model)?;
        }
        shell.write_file(format!("{name}/Cargo.toml"), manifest)?;
        shell.write_file(format!("{name}/src/pages.md"), pages)?;
        shell.write_file(format!("{name}/src/lib.rs"), "#![doc = include_str!(\"pages.md\")]\n")?;
        let profile = self.profile.name();
        let test = cmd!(shell, "cargo test --quiet --doc --profile {profile} --config {settings}");
        Ok(test.args(["--manifest-path", &format!("{name}/Cargo.toml")]).run()?)
    }

    /// What the workspace asks of a dependency, as a TOML value.
    fn requirement(&self, name: &str) -> Result<String> {
        let manifest: toml_edit::DocumentMut = self.clone.shell.read_file("Cargo.toml")?.parse()?;
        Ok(manifest["workspace"]["dependencies"][name].to_string())
    }

    fn command_line(&self, source: &[&str], prefix: &Path) -> Result<()> {
        let profile = self.profile.name();
        cmd!(self.shell, "cargo install --profile {profile} --root {prefix} {source...}").run()?;
        let readme = self.clone.root.join("README.md");
        let blocks = manual::run_commands(&self.clone, &[readme], &prefix.join("bin/knotwork"))?;
        ensure!(blocks > 0, "the README has no `sh` block that starts with `knotwork`");
        Ok(())
    }

    fn python_package(&self, source: &OsStr, prefix: &Path) -> Result<()> {
        let readme = self.clone.shell.read_file("README.md")?;
        let example = markdown::blocks(&readme).find(|block| block.language == "python");
        let example = example.context("the README has no `python` block")?.code;
        let environment = Environment::at(&self.shell, prefix.join("venv"))?;
        let install = environment.install(&self.shell).arg(source);
        let install = install.args(example.contains("pandas").then_some("pandas"));
        install.env("MATURIN_PEP517_ARGS", format!("--profile {}", self.profile.name())).run()?;
        let scratch = Scratch::new(&self.clone)?;
        Ok(environment.command(&scratch.shell, "python").arg("-").stdin(example).run()?)
    }
}
