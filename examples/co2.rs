//! The Mauna Loa CO2 record as a trend plus a season. Give a folder to save the picture in.

use std::error::Error;
use std::path::PathBuf;

use knotwork::plot::effects;
use knotwork::prelude::*;

fn main() -> Result<(), Box<dyn Error>> {
    let gam = Gam::formula(r#"co2 ~ s(time, bs="cr", k=40) + s(day, bs="cc", k=12, period=366)"#)?;
    let file = Data::open("data/co2.csv", &ReadOptions::default())?;
    let rows = file.load(gam.wanted(file.names())?)?;
    let model = gam.fit(&rows)?;
    println!("{}", Summary::new(&model));

    // Plants draw the level down by about 6 ppm between the middle of May and the start of October.
    let days = Table::new().with("time", &[1990.0, 1990.0])?.with("day", &[135.0, 275.0])?;
    let levels = model.predict(&days)?;
    assert!((5.5..7.0).contains(&(levels[0] - levels[1])));
    assert!(model.converged() && model.scale().sqrt() < 0.5);

    if let Some(folder) = std::env::args_os().nth(1).map(PathBuf::from) {
        let figure =
            effects(&model, Some(&rows))?.title("CO2 at Mauna Loa (ppm): trend and season");
        std::fs::write(folder.join("co2.png"), figure.to_png()?)?;
    }
    Ok(())
}
