//! A crate's README, made from its front page so that there is one text to keep.

use anyhow::{Context, Result};

use crate::markdown::{self, Passage};
use crate::workspace::{Package, Workspace};

/// Writes the README of every published library.
pub fn write(workspace: &Workspace) -> Result<()> {
    for package in workspace.published().filter(|it| it.targets_of("lib").next().is_some()) {
        let readme = readme(&package.name, &front_page(package)?);
        workspace.shell.write_file(package.manifest_path.with_file_name("README.md"), readme)?;
    }
    Ok(())
}

/// The Markdown in a library's opening comment.
pub fn front_page(package: &Package) -> Result<String> {
    let library = package.targets_of("lib").next();
    let library = library.with_context(|| format!("{} is not a library", package.name))?;
    let source = std::fs::read_to_string(&library.src_path)?;
    let lines = source.lines().filter_map(|line| line.strip_prefix("//!"));
    Ok(lines.flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"]).collect())
}

fn readme(name: &str, front_page: &str) -> String {
    let mut readme =
        format!("<!-- Written from src/lib.rs by `cargo xtask readmes`. -->\n\n# {name}\n\n");
    for passage in markdown::passages(front_page) {
        readme += &match passage {
            Passage::Prose(line) if line.starts_with('#') => format!("#{line}\n"),
            Passage::Prose(line) => without_item_links(line) + "\n",
            Passage::Code(block) if block.is_rust() => {
                let is_shown = |line: &&str| line.split_whitespace().next() != Some("#");
                let shown: String = block.code.split_inclusive('\n').filter(is_shown).collect();
                format!("```rust\n{shown}```\n")
            }
            Passage::Code(block) => format!("```{}\n{}```\n", block.language, block.code),
        };
    }
    readme + "\nLicensed under MIT or Apache-2.0, at your option.\n"
}

/// Leaves just the text of links to Rust items, which only rustdoc can follow.
fn without_item_links(line: &str) -> String {
    let (mut plain, mut rest) = (String::new(), line);
    while let Some((before, link)) = rest.split_once("[`")
        && let Some((item, after)) = link.split_once("`]")
    {
        plain += before;
        let target = after.strip_prefix('(').and_then(|target| target.split_once(')'));
        rest = target.map_or(after, |(_, after)| after);
        plain += &match target {
            Some((address, _)) if address.contains("://") => format!("[`{item}`]({address})"),
            _ => format!("`{item}`"),
        };
    }
    plain + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_to_items_become_text_and_links_to_the_web_stay() {
        let line = "[`A`], [`f()`](b::f) and [`c`](https://example.org) on [0, 1]";
        let plain = "`A`, `f()` and [`c`](https://example.org) on [0, 1]";
        assert_eq!(without_item_links(line), plain);
    }

    #[test]
    fn code_gets_its_language_and_loses_its_hidden_lines() {
        let page =
            "# Use\n```\n# use a::b;\n#[derive(Debug)]\nstruct C;\n#\n```\n```sh\n# d\n```\n";
        let expected =
            "# a\n\n## Use\n```rust\n#[derive(Debug)]\nstruct C;\n```\n```sh\n# d\n```\n";
        assert!(readme("a", page).contains(expected), "{}", readme("a", page));
    }
}
