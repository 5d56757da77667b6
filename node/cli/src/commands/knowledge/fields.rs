//! The flags that `add`, `amend` and `supersede` share.

use agents_api::{
    Failure, Result,
    knowledge::{Authority, Change, Recall, Scope, Severity, Type},
};

use crate::parse;

#[derive(clap::Args, Default, PartialEq)]
pub(super) struct Fields {
    /// Its whole text in Markdown, or `-` for standard input; `[[title]]` links to a note
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// What sort of thing it says
    #[arg(long, short, value_parser = parse::word::<Type>())]
    r#type: Option<Type>,
    /// Where it applies: everywhere, in its project, or outside all projects
    #[arg(long, value_parser = parse::word::<Scope>())]
    scope: Option<Scope>,
    /// Its project: a name, `.` for this folder's, or `none`
    #[arg(long, short, value_name = "NAME")]
    project: Option<String>,
    /// Whether you hold it, or someone worked it out
    #[arg(long, value_parser = parse::word::<Authority>())]
    authority: Option<Authority>,
    /// Who or what holds this belief
    #[arg(long, value_name = "TEXT")]
    source: Option<String>,
    /// When it is put in an agent's context
    #[arg(long, value_parser = parse::word::<Recall>())]
    recall: Option<Recall>,
    /// Give it a tag; may be repeated
    #[arg(long)]
    tag: Vec<String>,
    /// Files that it is about, from the top of the project, such as 'src/**/*.rs'; may be repeated
    #[arg(long, value_name = "GLOB")]
    path: Vec<String>,
    /// Make it a review's finding, which gets a label such as H2
    #[arg(long, value_parser = parse::word::<Severity>())]
    severity: Option<Severity>,
}

impl Fields {
    pub(super) fn with_title(self, title: Option<String>) -> Result<Change> {
        if [&title, &self.body].iter().all(|text| text.as_deref() == Some("-")) {
            return Err(Failure::new(
                "the title and the body cannot both come from standard input",
                "type the title as an argument",
            ));
        }
        Ok(Change {
            title: parse::optional_text(title)?,
            body: parse::optional_text(self.body)?,
            r#type: self.r#type,
            scope: self.scope,
            project: self.project,
            authority: self.authority,
            source: self.source,
            recall: self.recall,
            tag: self.tag,
            paths: self.path,
            severity: self.severity,
            ..Change::default()
        })
    }
}
