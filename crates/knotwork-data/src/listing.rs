//! The files that a location stands for.

use std::fs;
use std::path::{Path, PathBuf};

use crate::ReadError;

/// The file itself, or the data files of a folder or glob, in order.
pub(crate) fn list_files(location: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let shown = location.display().to_string();
    let mut files = Vec::new();
    match fs::metadata(location) {
        Ok(found) if found.is_dir() => walk(location, &mut files)?,
        Ok(_) => return Ok(vec![location.to_owned()]),
        Err(_) if shown.contains(['*', '?', '[']) => {
            let matches = glob::glob(&shown).map_err(|_| ReadError::NoFiles(shown.clone()))?;
            for path in matches {
                let path = path.map_err(|error| ReadError::io(&shown)(error.into()))?;
                visit(path, &mut files)?;
            }
        }
        Err(reason) => return Err(ReadError::Io { file: shown, reason }),
    }
    if files.is_empty() {
        return Err(ReadError::NoFiles(shown));
    }
    files.sort_by_cached_key(|path| (natural_key(path), path.clone()));
    files.dedup();
    Ok(files)
}

fn walk(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), ReadError> {
    for entry in fs::read_dir(folder).map_err(ReadError::io(folder.display()))? {
        visit(entry.map_err(ReadError::io(folder.display()))?.path(), files)?;
    }
    Ok(())
}

fn visit(path: PathBuf, files: &mut Vec<PathBuf>) -> Result<(), ReadError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Spark and Dask leave markers, checksums and metadata beside the data.
    let is_marker = name.starts_with('_') && !name.contains('=');
    if is_marker || name.starts_with('.') || name.ends_with(".crc") {
        return Ok(());
    }
    if path.is_dir() {
        return walk(&path, files);
    }
    files.push(path);
    Ok(())
}

/// Sorts part.2 before part.10, as Dask numbers its partitions.
fn natural_key(path: &Path) -> Vec<(usize, Vec<u8>)> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let runs = bytes.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
}

/// The columns that a partitioned table keeps in its folders' names, as in `year=2020/part.parquet`.
pub(crate) fn folder_columns(file: &Path) -> Vec<(String, String)> {
    let folders = file.parent().into_iter().flatten().filter_map(|folder| folder.to_str());
    let pairs = folders.filter_map(|folder| folder.split_once('='));
    let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into();
    let value = |text| if text == "__HIVE_DEFAULT_PARTITION__" { "" } else { text };
    pairs.map(|(name, text)| (decoded(name), decoded(value(text)))).collect()
}
