//! Which column holds the labels, and what the flags say of the others.

use super::Goal;
use crate::Result;
use crate::data::{Content, LABEL_NAMES, Origin, fold};

/// The flags that say what columns are for. A column is a name, or a position from 1.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Columns (by name, or by position from 1)")]
pub struct ColumnOptions {
    /// The column of labels [default: one named label, class or target, or else the last]
    #[arg(long, value_name = "COLUMN", conflicts_with = "labels")]
    pub label: Option<String>,
    /// Columns to leave out, such as an ID
    #[arg(long, value_name = "COLUMN,...")]
    pub ignore: Vec<String>,
    /// Columns whose numbers name categories
    #[arg(long, value_name = "COLUMN,...")]
    pub category: Vec<String>,
    /// Classify the text in this column, and leave the others out
    #[arg(long, value_name = "COLUMN")]
    pub text: Option<String>,
    /// Tell capitals from small letters in text
    #[arg(long)]
    pub keep_case: bool,
    /// Labels such as `Fire` and `fire`, or `2` and `2.0`, are different classes
    #[arg(long)]
    pub exact_labels: bool,
    /// What the labels are for.
    #[arg(skip)]
    pub goal: Goal,
}

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Label,
    Ignored,
    Text,
    Category,
    /// A feature whose kind its cells will show.
    Feature,
}

impl ColumnOptions {
    /// The names that the flags give, which a header is likely to hold.
    pub(super) fn names(&self) -> Vec<String> {
        let lists = self
            .ignore
            .iter()
            .chain(&self.category)
            .flat_map(|list| list.split(','));
        lists
            .chain(self.label.as_deref())
            .chain(self.text.as_deref())
            .map(String::from)
            .collect()
    }

    /// The role of each column, and the column of labels if they are needed.
    pub(super) fn roles(&self, origin: &Origin) -> Result<(Vec<Role>, Option<usize>)> {
        let headings = origin.headings();
        let declared = |content| {
            if content == Content::Categories {
                Role::Category
            } else {
                Role::Feature
            }
        };
        let mut roles: Vec<Role> = headings
            .iter()
            .map(|heading| declared(heading.content))
            .collect();
        for (flag, lists, role) in [
            ("`--category`", self.category.as_slice(), Role::Category),
            ("`--text`", self.text.as_slice(), Role::Text),
            ("`--ignore`", self.ignore.as_slice(), Role::Ignored),
        ] {
            for list in lists {
                // A column's own name may hold a comma.
                match origin.find(flag, list) {
                    Ok(column) => roles[column] = role,
                    Err(_) => {
                        for name in list.split(',') {
                            roles[origin.find(flag, name)?] = role;
                        }
                    }
                }
            }
        }
        if self.goal == Goal::Nothing {
            if let Some(label) = self.marked_label(origin, &roles)? {
                origin.note(format_args!(
                    "{} holds labels, so it is left out",
                    origin.column(label)
                ));
                roles[label] = Role::Label;
            }
            return Ok((roles, None));
        }
        let label = self.label_column(origin, &roles)?;
        roles[label] = Role::Label;

        let features: Vec<usize> = candidates(origin, &roles).collect();
        if roles.contains(&Role::Text) {
            if !features.is_empty() {
                origin.note(format_args!(
                    "beside the text, {} left out",
                    origin.columns(&features)
                ));
            }
            let others = roles
                .iter_mut()
                .filter(|role| matches!(role, Role::Feature | Role::Category));
            others.for_each(|role| *role = Role::Ignored);
        } else if let &[only] = features.as_slice()
            && roles[only] == Role::Feature
            && matches!(headings[only].content, Content::Prose | Content::Words)
        {
            roles.fill(Role::Ignored);
            (roles[only], roles[label]) = (Role::Text, Role::Label);
        }
        Ok((roles, Some(label)))
    }

    /// The column that a flag, the format or its name marks as the labels.
    fn marked_label(&self, origin: &Origin, roles: &[Role]) -> Result<Option<usize>> {
        if let Some(label) = &self.label {
            return origin.find("`--label`", label).map(Some);
        }
        let headings = origin.headings();
        let named =
            |name| candidates(origin, roles).find(|&column| fold(&headings[column].name) == name);
        let own = (headings.iter()).position(|heading| heading.content == Content::Labels);
        Ok(own.or_else(|| LABEL_NAMES.into_iter().find_map(named)))
    }

    fn label_column(&self, origin: &Origin, roles: &[Role]) -> Result<usize> {
        let holds = |column: usize| origin.headings()[column].content;
        let marked = self.marked_label(origin, roles)?;
        if let Some(column) =
            marked.filter(|&column| self.label.is_some() || holds(column) == Content::Labels)
        {
            return Ok(column);
        }
        let open: Vec<usize> = candidates(origin, roles).collect();
        let column = marked.or(match *open.as_slice() {
            [first, last] if holds(last) == Content::Prose && holds(first) != Content::Prose => {
                Some(first)
            }
            _ => open.last().copied(),
        });
        let column = column.ok_or_else(|| origin.error("no column is left for the labels"))?;
        origin.note(format_args!(
            "the labels are {}; `--label` names another",
            origin.column(column)
        ));
        Ok(column)
    }
}

/// The columns that hold something and have no fixed role yet.
fn candidates(origin: &Origin, roles: &[Role]) -> impl Iterator<Item = usize> {
    (origin.headings().iter().zip(roles).enumerate())
        .filter(|(_, (heading, _))| heading.content != Content::Empty || !heading.name.is_empty())
        .filter(|(_, (_, role))| matches!(role, Role::Feature | Role::Category))
        .map(|(column, _)| column)
}
