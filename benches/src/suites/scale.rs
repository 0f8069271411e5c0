//! How time, memory and the saved model grow. Each figure is of the whole process, on Parquet.

use anyhow::Result;
use knotwork_benches::Sample;

use crate::bench::Bench;
use crate::case::Case;
use crate::files::write_in_parts;
use crate::report;

pub fn run(bench: &mut Bench) -> Result<()> {
    let columns = ["Case", "Rows", "Time", "Of the row above", "Peak memory", "Model file"];
    bench.report.start_table("Scale", &columns);

    let groups = bench.rows(&[20_000, 2_000_000]).into_iter().map(|rows| {
        let sample = Sample { inputs: 1, levels: rows / 10, ..Sample::new(rows, "poisson") };
        let name = format!("{} levels", report::count(sample.levels));
        Case::new(name, sample, r#"y ~ s(x0, bs="cr") + s(g, bs="re")"#)
    });
    series(bench, "random effect", groups, None)?;

    for rows in bench.rows(&[1_000_000]) {
        let sample = Sample { inputs: 2, ..Sample::new(rows, "gaussian") };
        let fit = |name, shape| {
            Case::new(name, sample, format!(r#"y ~ s(x0, bs="bs", k=20{shape}) + s(x1, bs="cr")"#))
        };
        series(
            bench,
            "shape",
            [fit("free", ""), fit("increasing", r#", shape="increasing""#)],
            None,
        )?;
    }

    let splines = bench.rows(&[100_000, 1_000_000]).into_iter().map(|rows| {
        let sample = Sample { inputs: 1, ..Sample::new(rows, "gaussian") };
        Case::new("a knot at every point", sample, r#"y ~ s(x0, bs="ss")"#)
    });
    series(bench, "smoothing spline", splines, None)?;

    let streamed = bench.rows(&[1_000_000, 10_000_000, 100_000_000]).into_iter().map(|rows| {
        let sample = Sample::new(rows, "binomial");
        Case::new("4 `cr` of 20, `--memory 500MB`", sample, sample.smooths("cr", 20))
    });
    series(bench, "logistic", streamed, Some("--memory=500MB"))
}

/// Prints a row for each case, with its time as a multiple of the last one's.
fn series(
    bench: &mut Bench,
    title: &str,
    cases: impl IntoIterator<Item = Case>,
    flag: Option<&str>,
) -> Result<()> {
    let mut last = None;
    for case in cases {
        let name = format!("{title}: {}", case.name);
        if !bench.wants("scale", &name) {
            continue;
        }
        let folder = tempfile::tempdir()?;
        let (data, model) = (folder.path().join("data.parquet"), folder.path().join("model.json"));
        write_in_parts(&data, Sample { seed: bench.options.seed, ..case.sample })?;
        let mut call = bench.call(case.fit_arguments(&data, &model));
        call.arguments.extend(flag.map(Into::into));

        let time = call.time(bench.allowance(0, 3.0).budget);
        let seconds = time.as_ref().ok().copied();
        let growth = seconds.zip(last).map(|(seconds, last): (f64, f64)| Ok(seconds / last));
        let size = model.metadata().ok().map(|file| Ok(file.len()));
        bench.report.row(&[
            name,
            report::count(case.sample.rows),
            report::cell(Some(time), report::time),
            report::cell(growth, |growth| format!("{growth:.2}×")),
            report::cell(seconds.and_then(|_| call.peak_memory()), report::size),
            report::cell(size, report::size),
        ]);
        last = seconds;
    }
    Ok(())
}
