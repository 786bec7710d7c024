//! The JSON Schema of rule files, which is made from the model.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, transform_subschemas};
use serde_json::json;

use super::model::RuleFile;

/// Draft 7, which is the one that TOML editors know.
pub fn schema() -> Schema {
    // The model's defaults only mean "not given".
    let drop_defaults = RecursiveTransform(|schema: &mut Schema| drop(schema.remove("default")));
    let settings = SchemaSettings::draft07().with_transform(drop_defaults).with_transform(allow_single_items);
    settings.into_generator().into_root_schema_for::<RuleFile>()
}

/// The decoder takes one item for a list of one, as in `secret = "role"`.
fn allow_single_items(schema: &mut Schema) {
    transform_subschemas(&mut allow_single_items, schema);
    if let Some(item) = schema.remove("items") {
        let list = json!({ "type": schema.remove("type"), "items": item });
        schema.insert("anyOf".into(), json!([list, item]));
    }
}
