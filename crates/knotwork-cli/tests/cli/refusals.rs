//! Errors, and their exit statuses.

use super::*;

fn transcript(folder: &Folder, commands: &[&str], status: i32) -> String {
    let entry = |command: &&str| format!("$ {command}\n{}\n", folder.refusal(command, status));
    commands.iter().map(entry).collect()
}

#[test]
fn bad_usage_has_status_2() {
    let commands = [
        "fit line.csv --formula y~s(xx)",
        "fit line.csv --formula y~s(x",
        "fit line.csv --formula y~x --family poison",
        "fit line.csv --formula y~x --method aic",
        "fit line.csv --formula y~x --where x",
        "fit line.csv --formula y~x --out -",
        "predict model.json line.csv --exclude z",
        "predict model.json line.csv --type design --se",
    ];
    insta::assert_snapshot!(transcript(&Folder::with_model(), &commands, 2));
}

#[test]
fn an_option_that_would_be_ignored_is_refused() {
    let folder = Folder::with_model();
    for (command, needed) in [
        ("fit line.csv --formula y~x --blocked", "--cv"),
        ("predict model.json line.csv --level 0.9", "--interval"),
        ("effect model.json --term x --where x>1", "--at"),
        ("plot model.json --out effects.svg --where x>1", "--data"),
    ] {
        assert!(folder.refusal(command, 2).contains(needed), "{command}");
    }
}

#[test]
fn bad_data_have_status_1() {
    let folder = Folder::with_model();
    folder.write("stray.csv", "x,y\n1,2\n2,3\n0.4O,4\n5,6\n");
    folder.write("unseen.csv", "x,g\n1,c\n");
    folder.write("edited.json", folder.read("model.json").replace("y~x+g", "y~g+x"));
    let commands = [
        "fit stray.csv --formula y~x",
        "fit line.csv --formula y~x --where x>100",
        "fit line.csv --formula y~x --out absent/model.json",
        "predict model.json stray.csv",
        "predict model.json unseen.csv",
        "summary edited.json",
    ];
    insta::assert_snapshot!(transcript(&folder, &commands, 1));
    assert!(folder.refusal("fit absent.csv --formula y~x", 1).contains("absent.csv"));
}

#[test]
fn a_fit_that_does_not_converge_is_saved_with_status_3() {
    let folder = Folder::new();
    // The likelihood has no maximum inside the range of means that this link allows.
    let fit = "fit line.csv --formula I(x>3)~s(x) --family binomial --link identity";
    let outcome = folder.run(&format!("{fit} --out model.json"));
    assert_eq!(outcome.status, Some(3), "{}", outcome.stderr);
    assert!(outcome.stdout.contains("NOT CONVERGED"));
    assert_eq!(outcome.stderr.matches("did not converge").count(), 1);
    assert!(folder.run("predict model.json line.csv").stderr.contains("did not converge"));
}
