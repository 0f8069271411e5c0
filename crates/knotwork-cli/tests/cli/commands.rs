//! Each command does its job.

use super::*;

#[test]
fn fit_prints_the_summary_that_the_saved_model_gives_again() {
    let folder = Folder::new();
    let formula = r#"co2 ~ s(time) + s(day, bs="cc", period=366)"#;
    let fit = Outcome::of(folder.command("fit --out co2.json --formula").args([formula, CO2]));
    assert_eq!(fit.status, Some(0));
    insta::assert_snapshot!(fit.stdout);
    assert_eq!(fit.stderr.matches("note: s(time)").count(), 1, "{}", fit.stderr);

    let summary = folder.run("summary co2.json");
    assert_eq!((summary.stdout, summary.stderr), (fit.stdout, fit.stderr));
    assert_eq!(folder.json("summary co2.json")["rows_used"], 2225);
}

#[test]
fn fit_takes_its_options() {
    let options = "--family Gamma --link identity --method ML --select --weights x --where x<5";
    let summary = Folder::new().json(&format!("fit line.csv --formula y~s(x,k=4) {options}"));
    let named = ["family", "link", "method"].map(|key| summary[key].as_str().unwrap());
    assert_eq!(named, ["gamma", "identity", "ml"]);
    // The first row has no weight, and the last ten do not meet the condition.
    assert_eq!(summary["rows_used"], 49);
    assert_eq!(summary["smooths"][0]["lambda"].as_array().unwrap().len(), 2);
}

#[test]
fn cross_validation_joins_the_summary_and_gives_its_notes_once() {
    let (folder, command) = (Folder::new(), "fit line.csv --formula y~s(x)+g --cv 3 --blocked");
    let summary = folder.json(command);
    assert_eq!(summary["cv"]["groups"].as_array().unwrap().len(), 3);
    assert!(summary["cv"]["rmse"].as_f64().unwrap() < 0.1);

    let (text, note) = (folder.run(command), summary["cv"]["notes"][0].as_str().unwrap());
    assert!(text.stdout.contains("Cross-validation"));
    assert_eq!([text.stdout, text.stderr].map(|text| text.matches(note).count()), [0, 1]);
}

#[test]
fn predict_writes_a_row_for_each_row_and_copies_kept_text() {
    let folder = Folder::with_model();
    folder.write("new.csv", "id,g,x,fit\n007,b,1,=1+1\n9007199254740993,a,,-2\n3,a,2,u\n");
    let command = "predict model.json new.csv --se --interval prediction --keep id,fit,id";
    let csv = folder.stdout(command);
    assert!(csv.starts_with("id,fit_input,fit,se,lower,upper\n007,\"\t=1+1\","), "{csv}");
    assert_eq!(csv.lines().nth(2), Some("9007199254740993,-2,,,,"));
    assert_column(&folder.stdout(&format!("{command} --where x>0")), "fit", &[6.0, 5.0], 0.01);

    assert_eq!(folder.stdout(&format!("{command} --out fits.csv")), "");
    assert_eq!(folder.read("fits.csv"), csv);
}

#[test]
fn predict_counts_the_rows_beyond_the_range_in_all_parts() {
    let folder = Folder::new();
    folder.stdout("fit line.csv --formula y~s(x) --out model.json");
    folder.write("new.csv", format!("x\n{}", "1.000000\n99.000000\n".repeat(10_000)));
    let outcome = folder.run("predict model.json new.csv --memory 200KB");
    assert_eq!(outcome.stdout.lines().count(), 20_001);
    assert!(outcome.stderr.starts_with("note: 10000 rows have an input beyond"));
    assert_eq!(outcome.stderr.lines().count(), 1);
}

#[test]
fn predict_gives_terms_and_leaves_them_out() {
    let folder = Folder::with_model();
    let terms = folder.stdout("predict model.json line.csv --type terms --where x<0.15");
    assert_column(&terms, "g", &[-1.5, 1.5], 0.01);
    let without = folder.stdout("predict model.json line.csv --exclude g --where x<0.15");
    assert_column(&without, "fit", &[1.0, 1.2], 0.01);
}

#[test]
fn effect_is_on_a_grid_or_at_given_rows() {
    let folder = Folder::with_model();
    let slope = folder.stdout("effect model.json --term x --derivative 1 --points 3 --threads 1");
    assert_column(&slope, "fit", &[2.0; 3], 0.01);
    folder.write("at.csv", "x\n1\n3\n");
    let contrast = folder.stdout("effect model.json --term x --at at.csv --reference x=1");
    assert_column(&contrast, "fit", &[0.0, 4.0], 0.01);
}

#[test]
fn score_and_check_read_the_chosen_rows() {
    let folder = Folder::with_model();
    let score = folder.json("score model.json line.csv --by g --where x>=3");
    assert_eq!([&score["rows"], &score["groups"][1]["rows"]], [30, 15]);
    assert!(score["rmse"].as_f64().unwrap() < 0.01);
    assert_eq!(folder.json("check model.json line.csv --order y --where x>=1")["rows"], 50);
}

#[test]
fn drop1_and_compare_agree() {
    let folder = Folder::with_model();
    folder.stdout("fit line.csv --formula y~x --out small.json");
    let deletions = folder.stdout("drop1 model.json line.csv");
    assert_eq!(cells(&deletions, "term"), ["<none>", "x", "g"]);
    let deviances = [2, 0].map(|row| cells(&deletions, "deviance")[row].parse().unwrap());
    assert_column(&folder.stdout("compare small.json model.json"), "deviance", &deviances, 1e-9);
}

#[test]
fn plot_writes_the_format_of_its_extension() {
    let folder = Folder::with_model();
    folder.stdout("plot model.json --out effects.svg");
    assert!(folder.read("effects.svg").contains("<svg"));
    folder.stdout("plot model.json --data line.csv --out report.html");
    assert!(folder.read("report.html").contains("Checks"));
    folder.refusal("plot model.json --out effects.pdf", 2);
    assert!(!folder.path("effects.pdf").exists());
}

#[test]
fn export_writes_what_the_library_does() {
    let folder = Folder::with_model();
    let model = knotwork::model::Model::load(folder.path("model.json")).unwrap();
    for &target in knotwork::model::export::Target::ALL {
        let written = folder.stdout(&format!("export model.json --to {target}"));
        assert_eq!(written.trim_end(), model.export(target).unwrap().trim_end());
    }
}

#[test]
fn basis_writes_the_design_matrix() {
    let csv = Folder::new().stdout("basis line.csv --formula ~g+I(10*x) --keep id --where x<0.15");
    assert_eq!(csv, "id,(Intercept),gb,I(10 * x)\n000,1,0,0\n001,1,1,1\n");
}

#[test]
fn every_command_has_examples_and_completions() {
    let folder = Folder::new();
    let script = folder.stdout("completions bash");
    for command in
        "fit summary predict effect score check drop1 compare plot export basis".split(' ')
    {
        let help = folder.stdout(&format!("{command} --help"));
        assert!(help.contains(&format!("Examples:\n  knotwork {command} ")), "{help}");
        assert!(script.contains(&format!("knotwork,{command})")), "{command}");
    }
}
