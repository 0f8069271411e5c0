use knotwork_core::Kind;
use knotwork_data::{MAX_COLUMNS, MAX_LINE_BYTES, parse_size};

use super::*;

const CLEAN: &str = "x,g,y\n0.5,a,1\n-1234.25,b,2\n3,a,\n";

#[test]
fn every_dialect_gives_the_clean_table() {
    for saved in [
        CLEAN,
        "x,g,y\r0.5,a,1\r-1234.25,b,2\r3,a,NA",
        "\u{feff}Trial;;\r\n;;\r\n x ;g;y\r\n0,5;a;1\r\n-1.234,25;b;2\r\n3;a;\r\n;;\r\n",
        "sep=;\nx;g;y\n0.5;a;1\n-1234.25;b;2\n3;a;#N/A\n",
        "x\tg\ty\n5e-1\ta\t1.0\n\n−1 234.25\tb\t2\n3\ta\t\\N\n",
        "x | g | y\n50% | a | 1\n($1,234.25) | b | 2\n3 | a | .\n",
        "\"\",\"x\",\"g\",\"y\"\n\"1\",0.5,\"a\",1\n\"2\",-1234.25,\"b\",2\n\"3\",3,\"a\",NA\n",
        "\"x\" \"g\" \"y\"\n\"1\" 0.5 \"a\" 1\n\"2\" -1234.25 \"b\" 2\n\"3\" 3 \"a\" NA\n",
        "x, g, y\n0.5, \"a\", 1\n\"-1,234.25\" , b, 2\n3, a, NULL\n",
        "x,g,y\n0.5,a,1,\n-1234.25,b,2,\n3,a,,\n",
        "Exported,2024-01-31,\nBy,me,\n\nx,g,y\n0.5,a,1\n-1234.25,b,2\n3,a,\n",
        "# made by hand, in haste\n# a\n# b\n# c\n# d\nx,g,y\n0.5,a,1\n-1234.25,b,2\n3,a,\n",
        "inputs,,output\nx,g,y\n0.5,a,1\n-1234.25,b,2\n3,a,\n",
    ] {
        let dataset = read(saved).unwrap_or_else(|error| panic!("{saved:?}: {error}"));
        assert_eq!(as_csv(&dataset), CLEAN, "{saved:?}");
    }
}

#[test]
fn narrow_and_short_files_are_read() {
    for (saved, clean) in [
        ("x\n1,5\n2,25\n", "x\n1.5\n2.25\n"),
        ("x\n1\n\"\"\n\n2\n\n", "x\n1\n\"\"\n\"\"\n2\n"),
        ("Title\n\nx\n1\n2\n", "x\n1\n2\n"),
        ("body mass\n1\n", "body mass\n1\n"),
        ("site\nNew York\nLos Angeles\n", "site\nNew York\nLos Angeles\n"),
        ("site\n\"a, b\"\nc\n", "site\n\"a, b\"\nc\n"),
        ("a,b\nu,v\nw,z\n", "a,b\nu,v\nw,z\n"),
        (",a,b\nr,u,v\ns,w,z\n", "a,b\nu,v\nw,z\n"),
        ("site,2019,2020\na,1,2\n", "site,2019,2020\na,1,2\n"),
        ("x,y\n1,2\n,\n3,4\n", "x,y\n1,2\n,\n3,4\n"),
        ("Exported,2024-01-31\nBy,me\n\nx,y\n1,2\n", "x,y\n1,2\n"),
        ("x,y\n", "x,y\n"),
        ("x,y\nNone,None\n1,2\n", "x,y\n,\n1,2\n"),
        ("x y\n 1  2\n3 NA\n", "x,y\n1,2\n3,\n"),
        ("g,x\n\"Big\" Jim,1\n5\" pipe,2\n", "g,x\n\"\"\"Big\"\" Jim\",1\n\"5\"\" pipe\",2\n"),
    ] {
        let dataset = read(saved).unwrap_or_else(|error| panic!("{saved:?}: {error}"));
        assert_eq!(as_csv(&dataset), clean, "{saved:?}");
    }
}

#[test]
fn skipped_lines_are_noted() {
    for (saved, note) in [
        ("x,y\nkg,m\n1,2\n3,4\n", "line 2 was skipped as units"),
        ("x,y\n-,-\n1,2\n3,4\n", "line 2 was skipped as units"),
        ("x,y\n1,2\nx,y\n3,4\n", "line 3 was skipped as a repeat"),
        ("x,y\n1,2\n3,4\nTotal,6\n", "line 4 was skipped as totals"),
        ("x,y\n1,2\n# checked\n3,4\n", "line 3 was skipped as a comment"),
        ("x,y\n1,2\n3,4\n,\n", "from line 4"),
        ("Results\nx,y\n1,2\n3,4\n", "header is on line 2"),
    ] {
        let dataset = read(saved).unwrap();
        assert_eq!(as_csv(&dataset), "x,y\n1,2\n3,4\n");
        assert!(dataset.notes()[0].contains(note), "{:?}", dataset.notes());
    }
    let swallowed = read("x,g\n1,\"a\n2,b\n3,c\"\n4,d\n").unwrap();
    assert!(swallowed.notes()[0].contains("lines 2 to 4"));
}

#[test]
fn faults_name_their_line() {
    for (saved, naming) in [
        ("t\n\nx,g\n1,\"a\nb\"\n\n0.4O,c\n2,d\n", &["line 7", "0.4O", "factor(x)"][..]),
        ("x,y\n1,2\n-inf,3\n", &["line 3", "-inf"]),
        ("x,y\n1,2\n3\n4,5\n", &["line 3", "has 1"]),
        ("x,y\n1,2\n3,4,5\n4,5\n", &["line 3", "has 3"]),
        ("x,y\n1,2,5\n3,4,5\n", &["line 2", "has 3"]),
        ("x,y\n1,\"a\n2,b\n", &["line 2", "quote"]),
        ("x,y\n1,\"a\n2,\"b\"\n", &["line 2", "quote"]),
        ("x,y\n\"1,234\",2\n", &["line 2", "1,234", "--decimal"]),
        ("x;y\n1.234;2\n", &["line 2", "--decimal"]),
        ("d\n03/04/2020\n", &["line 2", "--date-order"]),
        ("d\n2020-02-28\n2020-02-30\n", &["line 3", "dates"]),
        ("1,2\n3,4\n", &["--header-line"]),
        ("x\0,\0y\0\n\0", &["--encoding utf-16le"]),
        ("", &["empty"]),
    ] {
        assert_refused(read(saved), naming);
    }
    assert_refused(read(b"g\nZ\xfcrich\n"), &["line 2", "--encoding"]);
}

#[test]
fn options_settle_what_the_file_does_not() {
    let options = ReadOptions {
        encoding: "latin1".parse().ok(),
        separator: ":".parse().ok(),
        decimal: ",".parse().ok(),
        date_order: "mdy".parse().ok(),
        missing: vec!["-99".into()],
        header_line: "2".parse().ok(),
        memory: parse_size("1MiB").ok(),
    };
    let saved = b"a:b:c:d\nx:d:g:m\n1,234:03/04/2020:Z\xfcrich:-99\n";
    assert_eq!(as_csv(&read_with(saved, &options).unwrap()), "x,d,g,m\n1.234,2020-03-04,Zürich,\n");
    assert_eq!((options.memory, parse_size("500MB").ok()), (Some(1 << 20), Some(500_000_000)));
    assert_refused(parse_size("lots"), &["500MB"]);
    let wide: Vec<u8> = "\u{feff}x\n1\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(as_csv(&read(wide).unwrap()), "x\n1\n");
}

#[test]
fn dates_are_days_since_1970() {
    // R: as.numeric(as.Date("2024-01-31")) is 19753.
    for (cell, days) in [
        ("2024-01-31", 19753.0),
        ("2024/01/31", 19753.0),
        ("31.01.2024", 19753.0),
        ("01.02.2024", 19754.0),
        ("1/31/24", 19753.0),
        ("31-Jan-24", 19753.0),
        ("\"January 31, 2024\"", 19753.0),
        ("2024-01-31 06:00", 19753.25),
        ("2024-01-31 6:00:00 UTC", 19753.25),
        ("2024-01-31T08:00:00+02:00", 19753.25),
        ("1/31/2024 6:00 PM", 19753.75),
        ("1969-12-31T12:00:00Z", -0.5),
    ] {
        let dataset = read(format!("d,x\n{cell},1\n")).unwrap();
        assert_eq!(dataset.fields()[0].kind, Kind::Date, "{cell}");
        assert_eq!(dataset.part(0).unwrap().columns()[0].numbers().unwrap(), [days], "{cell}");
    }
}

#[test]
fn a_column_is_judged_on_all_its_rows() {
    for options in [ReadOptions::default(), little_memory()] {
        let ending = |usual: &str, last: &str, reading| {
            let text = format!("x;y\n{}{last};1\n", format!("{usual};1\n").repeat(6000));
            let dataset = Input::from_bytes("data", text, &options)?.load(&wanted(&["x"], reading));
            dataset.map(|dataset| as_csv(&dataset).lines().nth(1).unwrap().to_owned())
        };
        assert_eq!(ending("01", "2A", Reading::DetectOrLabels).unwrap(), "01");
        assert_eq!(ending("01", "2", Reading::DetectOrLabels).unwrap(), "1");
        assert_eq!(ending("01", "12345678901234567", Reading::DetectOrLabels).unwrap(), "01");
        assert_eq!(ending("1,234", "0,5", Reading::Detect).unwrap(), "1.234");
        assert_eq!(ending("03/04/2020", "03/14/2020", Reading::Detect).unwrap(), "2020-03-04");
        assert_eq!(ending("", "north", Reading::Detect).unwrap(), "\"\"");
        assert_refused(ending("1", "n.d.", Reading::Detect), &["line 6002", "n.d."]);
        assert_refused(ending("1", "1,234", Reading::Detect), &["line 6002", "--decimal"]);
    }
}

#[test]
fn columns_are_read_as_the_model_saw_them() {
    let input =
        Input::from_bytes("new", "Zone,sex,ok\n 01 ,F,1\n", &ReadOptions::default()).unwrap();
    let load = |name, kind| input.load(&wanted(&[name], Reading::As(kind)));
    assert_eq!(as_csv(&load("zone", Kind::Label).unwrap()), "zone\n01\n");
    assert_eq!(as_csv(&load("sex", Kind::Label).unwrap()), "sex\nF\n");
    assert_eq!(as_csv(&load("ok", Kind::Boolean).unwrap()), "ok\ntrue\n");
    assert_refused(load("sex", Kind::Number), &["line 2", "`F`"]);
    assert_refused(load("ok", Kind::Date), &["dates"]);
    assert_refused(load("zones", Kind::Label), &["new", "did you mean `Zone`"]);
    assert_eq!(input.load(&[]).unwrap().part(0).unwrap().rows(), 1);
}

#[test]
fn limits_are_named() {
    assert_refused(read("x,".repeat(MAX_COLUMNS + 1)), &["limit", "columns"]);
    assert_refused(read("x".repeat(MAX_LINE_BYTES + 1)), &["limit", "bytes"]);
}
