//! Runs the commands that the manual shows.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use xshell::{Shell, cmd};

use crate::markdown::{self, Block};
use crate::workspace::Workspace;

/// A folder outside the checkout that holds a copy of `data/`, until it is dropped.
pub struct Scratch {
    /// Runs commands there.
    pub shell: Shell,
    folder: TempDir,
}

impl Scratch {
    pub fn new(workspace: &Workspace) -> Result<Self> {
        let (shell, folder) = (Shell::new()?, tempfile::tempdir()?);
        shell.change_dir(folder.path());
        let data = shell.create_dir("data")?;
        for file in workspace.shell.read_dir("data")? {
            shell.copy_file(file, &data)?;
        }
        Ok(Self { shell, folder })
    }
}

/// The README, then the pages under `docs/`.
pub fn pages(workspace: &Workspace) -> Result<Vec<PathBuf>> {
    let mut pages = workspace.shell.read_dir("docs")?;
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.insert(0, workspace.root.join("README.md"));
    Ok(pages)
}

/// Runs the pages' blocks in turn in one folder, and returns how many there were.
pub fn run_commands(workspace: &Workspace, pages: &[PathBuf], binary: &Path) -> Result<usize> {
    let scratch = Scratch::new(workspace)?;
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let first = binary.parent().context("the binary has no folder")?.to_owned();
    let path = std::env::join_paths([first].into_iter().chain(std::env::split_paths(&inherited)))?;
    scratch.shell.set_var("PATH", path);
    // Installing completions, for one, writes under the home folder.
    scratch.shell.set_var("HOME", scratch.folder.path());

    let (mut count, mut failed) = (0, Vec::new());
    for page in pages {
        let text = scratch.shell.read_file(page)?;
        for Block { line, code, .. } in markdown::blocks(&text).filter(is_runnable) {
            let place = format!("{}:{line}", page.strip_prefix(&workspace.root)?.display());
            eprintln!("Running {place}");
            let output = cmd!(scratch.shell, "bash -eu -o pipefail -c {code}");
            let output = output.ignore_status().output()?;
            if !output.status.success() {
                eprintln!("{code}{}", String::from_utf8_lossy(&output.stderr));
                failed.push(place);
            }
            count += 1;
        }
    }
    ensure!(failed.is_empty(), "the manual's commands failed at {}", failed.join(", "));
    Ok(count)
}

/// Whether it is an `sh` block whose first command is `knotwork`.
fn is_runnable(block: &Block<'_>) -> bool {
    let mut lines = block.code.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    block.language == "sh" && first.is_some_and(|command| command.starts_with("knotwork "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_sh_blocks_that_start_with_knotwork_run() {
        let page = "```sh\ncargo install knotwork-cli\n```\n\
                    ```sh\n# Fit.\nknotwork fit a.csv \\\n  --out m.json\n```\n\
                    ```console\nknotwork summary m.json\n```\n\
                    knotwork in prose\n";
        let code = "# Fit.\nknotwork fit a.csv \\\n  --out m.json\n".to_owned();
        let runnable: Vec<_> = markdown::blocks(page).filter(is_runnable).collect();
        assert_eq!(runnable, [Block { language: "sh", line: 4, code }]);
    }
}
