use agents_api::{
    Result,
    record::{Conflicts, Dispute, History, Mention, Settle, Version},
};

use super::{Answer, Call};

impl Answer for History {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Version>> {
        call.read(|reader| reader.history(self.kind, &self.id))
    }
}

impl Answer for Conflicts {
    fn answer(self, call: &Call<'_>) -> Result<Vec<Dispute>> {
        call.read(|reader| reader.disputes())
    }
}

impl Answer for Settle {
    fn answer(self, call: &Call<'_>) -> Result<Mention> {
        let id = call.write(|desk| desk.settle(self.kind, &self.id, &self.field, &self.value))?;
        call.read(|reader| reader.mention(self.kind, &id.to_string()))
    }
}
