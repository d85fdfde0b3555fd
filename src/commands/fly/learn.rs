//! `kenyon learn` on a fly.

use std::fmt;

use kenyon_rtl::Request;
use serde::Serialize;

use crate::Result;
use crate::back_end::{On, Running};
use crate::commands::learn::Args;
use crate::commands::train::WRITER;
use crate::console::{Console, counted};
use crate::data::{listed, quoted};
use crate::design::fly::{FILE_NAMES, FlyDesign, Marks, Session, Task};
use crate::design::{Ask, Design};
use crate::output::OutputFolder;
use crate::prepare::{Goal, Samples};
use crate::score::Accuracy;

pub fn run(args: &Args, stored: &FlyDesign, console: Console) -> Result<()> {
    let on = args.on.or(On::Golden)?;
    let folder = OutputFolder::claim(&args.out, WRITER, &FILE_NAMES)?;
    let columns = stored.table_columns();
    let labelled = columns.goal != Goal::Nothing;
    let (samples, names) = Samples::read(&args.data, columns, usize::MAX, labelled, &args.reading)?;
    let (design, new_labels) = with_classes(stored, &names, args.exact_labels)?;

    let mut running = match on {
        On::Golden => None,
        _ => Some(Running::start(design.engine()?, &on, &[])?),
    };
    let mut ask = (running.as_mut()).map(|running| |sent: &[Request]| running.ask(sent));
    let mut hardware = ask.as_mut().map(|ask| ask as &mut Ask);
    let mut session = Session::new(&design, &args.data, true).with_exact_labels(args.exact_labels);
    session.answer_all(&samples.named(&names), hardware.as_deref_mut(), drop)?;
    session.note_labels();
    let marks = session.marks();
    let taught = session.finish(hardware)?;

    folder.write(&taught.files())?;
    console.report(&Report {
        design: taught.describe(),
        out: args.out.display().to_string(),
        rows: samples.len(),
        classes: taught.task().classes(),
        new_labels,
        accuracy_before: marks.accuracy,
        error_before: marks.error,
        novel_rows: marks.novel_rows,
        marks,
    })
}

/// The design with a class for each of `names`, and those names that are new to it.
fn with_classes(
    design: &FlyDesign,
    names: &[String],
    exact: bool,
) -> Result<(FlyDesign, Vec<String>)> {
    let (mut fly, mut task, mut new) = (design.fly().clone(), design.task().clone(), Vec::new());
    if let (Task::Classify { labels }, Some(read_out)) = (&mut task, fly.read_out_mut()) {
        for name in names {
            if labels.find(name, exact).is_none() {
                labels.push(name);
                new.push(name.clone());
            }
        }
        read_out.grow(labels.count().max(read_out.outputs()))?;
    }
    Ok((design.taught(fly, task), new))
}

#[derive(Serialize)]
struct Report {
    design: String,
    out: String,
    rows: usize,
    classes: usize,
    new_labels: Vec<String>,
    accuracy_before: Option<Accuracy>,
    error_before: Option<f64>,
    novel_rows: Option<usize>,
    #[serde(skip)]
    marks: Marks,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Design        {}", self.design)?;
        writeln!(f, "Taught        {}", counted(self.rows, "row", "rows"))?;
        if !self.new_labels.is_empty() {
            let labels = listed(self.new_labels.iter().map(|label| quoted(label)));
            writeln!(f, "New classes   {labels}")?;
        }
        if let Some((heading, measure)) = self.marks.line() {
            writeln!(f, "{heading:<14}{measure} just before each row's lesson")?;
        }
        writeln!(f, "Wrote         {}", self.out)
    }
}
