use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::*;
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_schema::{Field, Schema};
use knotwork_core::{Column, Kind};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::*;

fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable(columns.map(|(name, array)| (name, array, true)))
        .unwrap()
}

pub fn numbered(rows: usize) -> RecordBatch {
    let labels = StringArray::from_iter_values((0..rows).map(|row| format!("g{}", row % 7)));
    let numbers = Float64Array::from_iter_values((0..rows).map(|row| row as f64));
    batch([("x", Arc::new(numbers)), ("g", Arc::new(labels))])
}

pub fn parquet(batch: &RecordBatch, group_rows: usize) -> Vec<u8> {
    let properties = WriterProperties::builder()
        .set_max_row_group_row_count(Some(group_rows))
        .set_compression(Compression::SNAPPY)
        .set_write_batch_size(100)
        .set_data_page_row_count_limit(700);
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

fn every_format(batch: &RecordBatch) -> [Vec<u8>; 3] {
    let mut file = FileWriter::try_new(Vec::new(), batch.schema_ref()).unwrap();
    let mut stream = StreamWriter::try_new(Vec::new(), batch.schema_ref()).unwrap();
    file.write(batch).unwrap();
    stream.write(batch).unwrap();
    [parquet(batch, 100_000), file.into_inner().unwrap(), stream.into_inner().unwrap()]
}

#[test]
fn every_type_is_read_with_its_nulls() {
    let decimals = Decimal128Array::from(vec![Some(110), None]).with_precision_and_scale(5, 2);
    let batch = batch([
        ("int", Arc::new(UInt8Array::from(vec![Some(200), None]))),
        ("float", Arc::new(Float32Array::from(vec![0.5, f32::NAN]))),
        ("decimal", Arc::new(decimals.unwrap())),
        ("flag", Arc::new(BooleanArray::from(vec![Some(true), None]))),
        ("day", Arc::new(Date32Array::from(vec![Some(-1), None]))),
        ("time", Arc::new(TimestampMillisecondArray::from(vec![Some(86_401_500), None]))),
        ("code", Arc::new(LargeStringArray::from(vec![Some("01"), None]))),
        ("spelled", Arc::new(StringViewArray::from(vec![Some("2020-01-31"), None]))),
        ("none", Arc::new(NullArray::new(2))),
        ("__index_level_0__", Arc::new(Int64Array::from(vec![7, 8]))),
    ]);
    let clean = "int,float,decimal,flag,day,time,code,spelled,none\n\
                 200,0.5,1.1,true,1969-12-31,1970-01-02T00:00:01.5,01,2020-01-31,\n,,,,,,,,\n";
    for bytes in every_format(&batch) {
        let input = Input::from_bytes("data", bytes, &ReadOptions::default()).unwrap();
        let dataset = load_all(&input).unwrap();
        assert_eq!(as_csv(&dataset), clean);
        assert_eq!([6, 7].map(|column| dataset.fields()[column].kind), [Kind::Label, Kind::Date]);
        let texts = input.load(&wanted(input.names(), Reading::As(Kind::Label))).unwrap();
        assert_eq!(as_csv(&texts), clean.replace("1.1,", "1.10,"));
        assert_refused(
            input.load(&wanted(&["int"], Reading::As(Kind::Boolean))),
            &["row 1", "200"],
        );
    }
}

#[test]
fn bad_values_name_their_row() {
    let infinite = batch([("x", Arc::new(Float64Array::from(vec![1.0, f64::INFINITY])))]);
    assert_refused(read(parquet(&infinite, 1)), &["data, row 2", "inf"]);
    let stray = batch([("x", Arc::new(StringArray::from(vec!["0.5", "0.25", "0.4O"])))]);
    assert_refused(read(parquet(&stray, 2)), &["data, row 3", "0.4O"]);
}

#[test]
fn only_categories_keep_their_order() {
    let levels = Arc::new(StringArray::from(vec!["low", "mid", "high"]));
    let coded =
        batch([("g", Arc::new(DictionaryArray::<Int8Type>::new(vec![2, 0].into(), levels)))]);
    let pandas = r#"{"columns": [{"field_name": "g", "pandas_type": "categorical"}]}"#;
    let metadata = std::collections::HashMap::from([("pandas".to_owned(), pandas.to_owned())]);
    let marked = Arc::new(Schema::clone(&coded.schema()).with_metadata(metadata));
    for (schema, ordered) in [(coded.schema(), false), (marked, true)] {
        let wanted = wanted(&["g"], Reading::Detect);
        let dataset = Dataset::from_batches(schema, std::slice::from_ref(&coded), &wanted).unwrap();
        let table = dataset.part(0).unwrap();
        let Column::Labels(labels) = &table.columns()[0] else { panic!("not labels") };
        assert_eq!((labels.ordered, labels.get(0)), (ordered, Some("high")));
        assert_eq!(*labels.levels, ["low", "mid", "high"]);
    }
}

#[test]
fn parquet_categories_of_numbers_are_ordered_by_value() {
    let values = Arc::new(Int64Array::from(vec![2, 10]));
    let coded: ArrayRef = Arc::new(DictionaryArray::<Int8Type>::new(vec![1, 0].into(), values));
    let field = Field::new("g", coded.data_type().clone(), true).with_dict_is_ordered(true);
    let batch = RecordBatch::try_new(Arc::new(Schema::new(vec![field])), vec![coded]).unwrap();
    let dataset = read(parquet(&batch, 10)).unwrap();
    let table = dataset.part(0).unwrap();
    let Column::Labels(labels) = &table.columns()[0] else { panic!("not labels") };
    assert_eq!(*labels.levels, ["2", "10"]);
    assert_eq!(labels.get(0), Some("10"));
}

#[test]
fn batches_of_floats_are_not_copied() {
    let (batch, wanted) = (numbered(10), wanted(&["x"], Reading::Detect));
    let dataset =
        Dataset::from_batches(batch.schema(), std::slice::from_ref(&batch), &wanted).unwrap();
    let lent = dataset.part(0).unwrap().columns()[0].numbers().unwrap().as_ptr();
    assert_eq!(lent.cast(), batch.column(0).to_data().buffers()[0].as_ptr());
}

#[test]
fn a_large_row_group_is_streamed_in_small_parts() {
    let rows: String = (0..70_000).map(|row| format!("{row},g{}\n", row % 7)).collect();
    for bytes in every_format(&numbered(70_000)) {
        let held = read(bytes.clone()).unwrap();
        let streamed =
            read_with(bytes, &ReadOptions { memory: Some(1 << 20), ..little_memory() }).unwrap();
        assert!(held.fits_in_memory() && !streamed.fits_in_memory());
        assert!(streamed.part(0).unwrap().rows() * 16 * 16 < 1 << 20);
        for dataset in [held, streamed] {
            assert!(as_csv(&dataset) == format!("x,g\n{rows}"));
            assert_eq!(last_place(&dataset), "data, row 70000");
        }
    }
}

#[test]
fn damage_is_an_error_and_never_a_panic() {
    for whole in every_format(&numbered(20)) {
        for at in 8..whole.len() {
            assert_refused(read(&whole[..at]), &["damaged"]);
            let mut flipped = whole.clone();
            flipped[at] ^= 0x7f;
            // Neither format has checksums, so a flip may only change a value.
            if let Ok(dataset) = read(flipped) {
                assert!(dataset.part(0).is_ok());
            }
        }
    }
}
