use std::collections::HashMap;
use std::time::Duration;

use udf_runtime::prelude::*;
use ureq::Agent;

struct LookUp {
    client: Agent,
    url: String,
}

/// What a service knows of each key. A key that it does not know is an error, which `try_look_up` makes null.
///
/// The service is sent a JSON list of keys, and answers with an object.
#[udf(batch = 500, check(skip))]
impl LookUp {
    fn new(url: String) -> Self {
        let client = Agent::config_builder().timeout_global(Some(Duration::from_secs(30))).build().into();
        Self { client, url }
    }

    fn eval(&self, keys: &[&str]) -> Result<Vec<Result<String>>> {
        let reply = self.client.post(&self.url).send(serde_json::to_vec(keys)?)?.body_mut().read_to_vec()?;
        let known: HashMap<String, String> = serde_json::from_slice(&reply)?;
        Ok(keys
            .iter()
            .map(|key| known.get(*key).cloned().ok_or_else(|| "the service does not know it".into()))
            .collect())
    }
}
