//! The saved model.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::design::MarginBasis;
use crate::{Model, ModelError};

/// The version of the format that this release writes. It reads this one and all before it.
pub const FORMAT_VERSION: u64 = 1;
/// The largest model file that is read or written.
pub const MAX_FILE_BYTES: u64 = 1 << 31;

const FORMAT: &str = "knotwork-model";

/// What every version of the format has.
#[derive(Deserialize)]
struct Envelope<'a> {
    format: String,
    version: u64,
    checksum: Option<String>,
    #[serde(borrow)]
    model: Option<&'a RawValue>,
}

/// The CRC-32 of a text less its white space, so that indenting a file does not damage it.
fn checksum(text: &str) -> String {
    let mut hasher = crc32fast::Hasher::new();
    for block in text.as_bytes().chunks(64) {
        if block.iter().fold(false, |any, &byte| any | (byte <= b' ')) {
            block.split(u8::is_ascii_whitespace).for_each(|word| hasher.update(word));
        } else {
            hasher.update(block);
        }
    }
    format!("{:08x}", hasher.finalize())
}

fn not_a_model() -> ModelError {
    ModelError::Damaged("it is not a knotwork model".into())
}

fn within_limit(bytes: u64) -> Result<(), ModelError> {
    if bytes <= MAX_FILE_BYTES { Ok(()) } else { Err(ModelError::TooLarge(bytes)) }
}

impl Model {
    /// The model as JSON.
    pub fn to_json(&self) -> Result<String, ModelError> {
        Ok(self.json_pieces()?.concat())
    }

    fn json_pieces(&self) -> Result<[String; 3], ModelError> {
        let record = self.record();
        if !record.family.is_registered() {
            return Err(ModelError::NotSaveable(format!("the family {}", record.family.name())));
        }
        for term in self.terms() {
            let mut margins =
                term.parts.iter().flat_map(|part| &record.design.blocks[part.block].margins);
            if margins.any(|margin| matches!(margin.basis, MarginBasis::Custom(_))) {
                return Err(ModelError::NotSaveable(format!("the basis of {}", term.label)));
            }
        }
        let model = serde_json::to_string(record).map_err(io::Error::from)?;
        let head = format!(
            r#"{{"format":"{FORMAT}","version":{FORMAT_VERSION},"checksum":"{}","model":"#,
            checksum(&model)
        );
        within_limit((head.len() + model.len() + 2) as u64)?;
        Ok([head, model, "}\n".to_owned()])
    }

    /// Reads a model from JSON, and checks that it is whole.
    pub fn from_json(text: &str) -> Result<Self, ModelError> {
        within_limit(text.len() as u64)?;
        let damaged = |error: serde_json::Error| ModelError::Damaged(error.to_string());
        let envelope: Envelope<'_> = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| {
                ModelError::Damaged(format!(
                    "it is cut short, or is not a knotwork model ({error})"
                ))
            })?;
        let model = match envelope.model {
            _ if envelope.format != FORMAT => None,
            _ if envelope.version > FORMAT_VERSION => {
                return Err(ModelError::NewerVersion(envelope.version));
            }
            model => model.filter(|_| envelope.version > 0),
        };
        let model = model.ok_or_else(not_a_model)?.get();
        if envelope.checksum != Some(checksum(model)) {
            return Err(ModelError::Damaged(
                "it has been changed since it was saved; fit it again".into(),
            ));
        }
        Self::new(serde_json::from_str(model).map_err(damaged)?)
    }

    /// Writes the model to a file. If that fails, a file that was there stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), ModelError> {
        let pieces = self.json_pieces()?;
        let write =
            |file: &mut File| pieces.iter().try_for_each(|piece| file.write_all(piece.as_bytes()));
        write_atomically(path.as_ref(), write).map_err(|error| in_file(path.as_ref(), error.into()))
    }

    /// Reads a model from a file, and checks that it is whole.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let read = || {
            let file = File::open(&path)?;
            within_limit(file.metadata()?.len())?;
            let mut bytes = Vec::new();
            file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
            Self::from_json(str::from_utf8(&bytes).map_err(|_| not_a_model())?)
        };
        read().map_err(|problem| in_file(path.as_ref(), problem))
    }
}

fn in_file(path: &Path, problem: ModelError) -> ModelError {
    ModelError::InFile { path: path.to_owned(), problem: Box::new(problem) }
}

/// Writes a file under another name beside it and then renames it, so that a failure or an
/// interruption leaves a file that was there whole. A link is followed, and a device or pipe is
/// written directly.
pub fn write_atomically<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<(), E> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return write(&mut File::options().write(true).open(path)?);
    }
    let path = if existing.is_some() { fs::canonicalize(path)? } else { path.to_owned() };
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let create = |name: &Path| File::create_new(name);
    let mut scratch = tempfile::Builder::new()
        .prefix(".knotwork-")
        .make_in(folder.unwrap_or(Path::new(".")), create)?;
    if let Some(metadata) = existing {
        scratch.as_file().set_permissions(metadata.permissions())?;
    }
    write(scratch.as_file_mut())?;
    let (file, scratch) = scratch.into_parts();
    // A network disk may say that it is full only on closing, which dropping a file ignores.
    #[cfg(unix)]
    nix::unistd::close(file).map_err(io::Error::from)?;
    #[cfg(not(unix))]
    file.sync_data()?;
    scratch.persist(&path).map_err(io::Error::from)?;
    Ok(())
}
