use std::fs;
use std::io::Write;
use std::path::Path;

use flate2::{Compression, write::GzEncoder};

use super::typed::{numbered, parquet};
use super::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn save(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_folder_or_glob_is_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let open = |name| Input::open(&folder.path().join(name), &ReadOptions::default());
    save(folder.path(), "part.10.csv", "y,x\n4,3\n");
    save(folder.path(), "part.2.csv", gzip(b"x,y\n1,2\n"));
    save(folder.path(), "sub/part.csv", "x;y\n5;6\n");
    for marker in ["_SUCCESS", ".hidden", "part.2.csv.crc"] {
        save(folder.path(), marker, "?");
    }
    assert_eq!(as_csv(&load_all(&open("").unwrap()).unwrap()), "x,y\n1,2\n3,4\n5,6\n");
    assert_eq!(open("*.csv").unwrap().files().len(), 2);
    assert_refused(open("*.tsv"), &["no data files"]);
    save(folder.path(), "z.csv", "x,z\n1,2\n");
    assert_refused(open(""), &["z.csv", "part.2.csv", "`y` is missing"]);
}

#[test]
fn partition_folders_give_columns() {
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), "year=2020/site=a%20b/0.parquet", parquet(&numbered(1), 10));
    let input = Input::open(folder.path(), &ReadOptions::default()).unwrap();
    assert_eq!(as_csv(&load_all(&input).unwrap()), "x,g,year,site\n0,g0,2020,a b\n");
}

#[test]
fn a_file_that_changes_between_reads_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), "data", parquet(&numbered(2000), 2000));
    let dataset = load_all(&Input::open(folder.path(), &little_memory()).unwrap()).unwrap();
    save(folder.path(), "data", parquet(&numbered(2001), 2000));
    assert!(dataset.part(0).unwrap_err().to_string().contains("changed"));
}

#[test]
fn gzip_wraps_any_format_and_must_be_whole() {
    assert_eq!(read(gzip(&parquet(&numbered(3), 10))).unwrap().rows(), 3);
    let whole = gzip(b"x\n1\n2\n3\n");
    for length in 2..whole.len() {
        assert_refused(read(&whole[..length]), &["cannot read data"]);
    }
}
