use agents_api::{
    Result,
    project::{Add, Edit, Here, List, Project, Show},
};

use super::{Answer, Call};

impl Answer for Add {
    fn answer(self, call: &Call<'_>) -> Result<Project> {
        Show { name: call.write(|desk| desk.add_project(&self.0))?.to_string() }.answer(call)
    }
}

impl Answer for Edit {
    fn answer(self, call: &Call<'_>) -> Result<Project> {
        let id = call.write(|desk| desk.edit_project(&self.name, &self.change))?;
        Show { name: id.to_string() }.answer(call)
    }
}

impl Answer for Show {
    fn answer(self, call: &Call<'_>) -> Result<Project> {
        call.read(|reader| reader.project(&self.name))
    }
}

impl Answer for Here {
    fn answer(self, call: &Call<'_>) -> Result<Option<String>> {
        call.read(|reader| reader.name_of_project_here())
    }
}

impl Answer for List {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Project>> {
        call.read(|reader| reader.projects())
    }
}
