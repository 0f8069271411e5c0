//! Single jobs, each beside the tool that people use for it.

use std::hint::black_box;

use anyhow::Result;
use knotwork::prelude::*;
use knotwork::solve::least_squares_on;
use knotwork_benches::{Sample, cubic_splines, numbers};

use crate::bench::Bench;
use crate::case::Case;
use crate::clock::best_of;
use crate::files::{Files, write_csv};
use crate::interpreter::Allowance;
use crate::peers::{GENERAL, Winner};
use crate::report;
use crate::task::Task;

const SPLINES: usize = 20;
const BAM: &[&str] = &["bam discrete", "bam"];

#[derive(Clone, Copy)]
enum Job {
    SparseDesign,
    LeastSquares,
    Evaluation,
    SmoothingSpline,
    Predict,
    StandardErrors,
    OneRow,
    FitCsv,
    WriteCsv,
    PredictCsv,
}

const JOBS: [(Job, &str); 10] = [
    (Job::SparseDesign, "B-splines: sparse design matrix"),
    (Job::LeastSquares, "B-splines: least squares (SciPy's points sorted)"),
    (Job::Evaluation, "B-splines: evaluation"),
    (Job::SmoothingSpline, "smoothing spline by GCV"),
    (Job::Predict, "predict"),
    (Job::StandardErrors, "predict with standard errors"),
    (Job::OneRow, "predict one row"),
    (Job::FitCsv, "CSV: `knotwork fit`, whole process"),
    (Job::WriteCsv, "CSV: writing the table"),
    (Job::PredictCsv, "CSV: `knotwork predict`, whole process"),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    bench.report.start_table("Single jobs", &["Job", "Rows", "Peer", "knotwork"]);
    for (job, name) in JOBS {
        if !bench.wants("toolkit", name) {
            continue;
        }
        let is_spline = matches!(job, Job::SmoothingSpline);
        for rows in bench.rows(&[if is_spline { 100_000 } else { 1_000_000 }]) {
            let sample = Sample::new(rows, "gaussian");
            let case = Case::new(name, sample, sample.smooths("cr", SPLINES));
            let (files, allowance) = (&*bench.files(sample)?, bench.allowance(90, 2.0));
            let mut race = Race { bench, case, files, allowance };
            let (peer, ours) = (race.peer(job), race.ours(job));
            let (peer, ours) =
                (report::winner(peer.as_ref()), report::against(Some(ours), peer.as_ref()));
            bench.report.row(&[name.into(), report::count(rows), peer, ours]);
        }
    }
    Ok(())
}

/// A model of four smooths, and its data.
struct Race<'a> {
    bench: &'a mut Bench,
    case: Case,
    files: &'a Files,
    allowance: Allowance,
}

impl Race<'_> {
    fn fastest(&mut self, engines: &[&str], task: &str) -> Option<Winner> {
        let mut request = self.case.request(&self.case.formula);
        request.retain(|(key, _)| *key != "task");
        request.extend([("task", task.to_owned()), ("splines", SPLINES.to_string())]);
        self.bench.peers.fastest(engines, &request, self.files, self.allowance)
    }

    fn peer(&mut self, job: Job) -> Option<Winner> {
        match job {
            Job::SparseDesign => self.fastest(&["BSpline.design_matrix"], "fit"),
            Job::LeastSquares => {
                self.fastest(&["make_lsq_spline norm-eq", "make_lsq_spline qr"], "fit")
            }
            Job::Evaluation => self.fastest(&["PPoly"], "fit"),
            Job::SmoothingSpline => self.fastest(&["smooth.spline"], "fit"),
            Job::Predict => self.fastest(BAM, "predict"),
            Job::StandardErrors => self.fastest(BAM, "predict --se"),
            Job::OneRow => self.fastest(BAM, "predict one row"),
            Job::FitCsv => {
                let (read, fit) = (self.fastest(&["fread"], "fit")?, self.fastest(GENERAL, "fit")?);
                let name = format!("fread and a tenth of {}", fit.name);
                Some(Winner { name, seconds: read.seconds + fit.seconds / 10.0 })
            }
            Job::WriteCsv => self.fastest(&["fwrite"], "fit"),
            Job::PredictCsv => self.fastest(&["fread and fwrite"], "fit"),
        }
    }

    fn ours(&self, job: Job) -> Result<f64> {
        let Self { bench, case, files, .. } = self;
        let (data, budget, basis) = (&files.table, self.allowance.budget, cubic_splines(SPLINES)?);
        let (x, y) = (numbers(data, "x0")?, numbers(data, "y")?);
        let (model, out) = (files.path("model.json"), files.path("out.csv"));
        let fit_csv = || anyhow::Ok(bench.call(case.fit_arguments(&files.csv()?, &model)));
        let in_rust = |task| Case { task, ..case.clone() }.time_in_rust(data, budget);
        match job {
            Job::SparseDesign => best_of(budget, || Ok(basis.sparse_design(x)?)),
            Job::LeastSquares => best_of(budget, || Ok(least_squares_on(&basis, x, y)?)),
            Job::Evaluation => {
                let curve = basis.curve(&y[..SPLINES]);
                best_of(budget, || Ok(curve.values(x)))
            }
            Job::SmoothingSpline => {
                let gam = Gam::formula(r#"y ~ s(x0, bs="ss")"#)?.method(Method::Gcv);
                best_of(budget, || Ok(gam.fit(data)?))
            }
            Job::Predict => in_rust(Task::Predict),
            Job::StandardErrors => in_rust(Task::StandardErrors),
            Job::OneRow => time_one_row(&case.gam()?.fit(data)?, x, budget),
            Job::FitCsv => fit_csv()?.time(budget),
            Job::WriteCsv => best_of(budget, || write_csv(&out, data)),
            Job::PredictCsv => {
                fit_csv()?.run()?;
                let arguments = ["predict".into(), model, files.csv()?, "--out".into(), out];
                bench.call(arguments.map(Into::into).into()).time(budget)
            }
        }
    }
}

/// One row is too quick for the clock, so this is the mean over many different ones.
fn time_one_row(model: &Model, values: &[f64], budget: f64) -> Result<f64> {
    let predictor = model.predictor();
    let (mut single, rows) = (predictor.one_at_a_time(), values.chunks_exact(4).take(10_000));
    let predict_all = || Ok(rows.clone().map(|row| single.predict(black_box(row))).sum::<f64>());
    Ok(best_of(budget, predict_all)? / rows.len() as f64)
}
