//! The columns' rules, as the C header takes them.

use kenyon_integration::{Coding, Feature, Vocabulary};

use super::coder::MIDDLE;
use super::{Column, Columns, Labels, Rule};

impl Columns {
    /// What firmware needs to make the samples that these columns give, and to name the classes.
    pub fn vocabulary(&self, labels: Option<&Labels>) -> Vocabulary {
        Vocabulary {
            features: self.list.iter().filter_map(feature).collect(),
            weights: self.weights.clone().map_or(Vec::new(), |weights| weights.0),
            labels: labels
                .into_iter()
                .flat_map(Labels::names)
                .map(String::from)
                .collect(),
            ..Vocabulary::default()
        }
    }
}

fn feature(column: &Column) -> Option<Feature> {
    let Column { name, rule } = column.clone();
    let moment = |date, time| Coding::Moment {
        date,
        time,
        missing: MIDDLE,
    };
    let coding = match rule {
        Rule::Number { scale, fill } => Coding::Number {
            points: scale.points().to_vec(),
            missing: scale.code(fill),
        },
        Rule::Category { values, code } => Coding::Category { values, code },
        Rule::Date { time, .. } => moment(true, time),
        Rule::Time {} => moment(false, true),
        Rule::Text { lowercase } => Coding::Text { lowercase },
        Rule::Label {} | Rule::Ignored {} => return None,
    };
    Some(Feature { name, coding })
}
