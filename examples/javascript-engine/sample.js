exports.slug = (text) => text?.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-");
exports.slug.outputSchema = "slug:chararray";

exports.json_keys = (text) => (text === null ? null : Object.keys(JSON.parse(text)));
exports.json_keys.outputSchema = "keys:{(key:chararray)}";
