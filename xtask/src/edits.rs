//! The changes of text that make a release.

use anyhow::{Context, Result, ensure};
use semver::Version;
use toml_edit::{DocumentMut, Item};

/// The root manifest, with a new version for the workspace and for its crates as dependencies.
pub fn with_version(manifest: &str, version: &Version) -> Result<String> {
    let mut manifest: DocumentMut = manifest.parse()?;
    let workspace = &mut manifest["workspace"];
    let current = workspace["package"]["version"].as_str().context("no workspace version")?;
    ensure!(*version >= current.parse()?, "{version} is older than the present {current}");
    set_version(&mut workspace["package"], version);
    let dependencies = workspace["dependencies"].as_table_mut().context("no dependencies")?;
    for (_, dependency) in dependencies.iter_mut().filter(|(_, it)| it.get("path").is_some()) {
        set_version(dependency, version);
    }
    Ok(manifest.to_string())
}

/// Replaces a table's version, if it has one, and keeps the spacing and comments around it.
fn set_version(table: &mut Item, version: &Version) {
    let table = table.as_table_like_mut();
    if let Some(value) = table.and_then(|table| table.get_mut("version")?.as_value_mut()) {
        let surroundings = value.decor().clone();
        *value = version.to_string().into();
        *value.decor_mut() = surroundings;
    }
}

/// The changelog, with what was unreleased under a dated heading.
pub fn dated(changelog: &str, version: &Version, date: &str) -> Result<String> {
    const UNRELEASED: &str = "## Unreleased\n";
    let heading = format!("## {version} - ");
    ensure!(!changelog.contains(&heading), "the changelog already has {version}");
    let (title, entries) =
        changelog.split_once(UNRELEASED).context("the changelog has no `## Unreleased`")?;
    let is_empty = entries.trim().is_empty() || entries.trim_start().starts_with("## ");
    ensure!(!is_empty, "the changelog has nothing under `## Unreleased`");
    Ok(format!("{title}{UNRELEASED}\n{heading}{date}\n{entries}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MANIFEST: &str = r#"[workspace.package]
version = "0.1.0" # Shared.

[workspace.dependencies]
ours = { path = "ours", version = "0.1.0" }
unpublished = { path = "unpublished" }
# A reason.
theirs = { version = "0.1.0", features = ["a"] }
plain = "0.1.0"
"#;

    #[test]
    fn only_the_workspaces_own_versions_change() {
        let edited = with_version(MANIFEST, &Version::new(0, 2, 0)).unwrap();
        assert_eq!(edited, MANIFEST.replacen("0.1.0", "0.2.0", 2));
    }

    #[test]
    fn the_version_may_stay_but_not_fall() {
        assert_eq!(with_version(MANIFEST, &Version::new(0, 1, 0)).unwrap(), MANIFEST);
        assert!(with_version(MANIFEST, &Version::new(0, 0, 9)).is_err());
    }

    #[test]
    fn unreleased_entries_get_a_heading_once() {
        let (first, second) = (Version::new(1, 0, 0), Version::new(1, 1, 0));
        let released = dated("# Log\n\n## Unreleased\n\n- New.\n", &first, "2027-01-02").unwrap();
        assert_eq!(released, "# Log\n\n## Unreleased\n\n## 1.0.0 - 2027-01-02\n\n- New.\n");

        let refusal = |version| dated(&released, version, "2027-01-03").unwrap_err().to_string();
        assert!(refusal(&first).contains("already has 1.0.0"));
        assert!(refusal(&second).contains("nothing under"));
    }
}
