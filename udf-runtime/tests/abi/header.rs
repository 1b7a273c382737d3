use std::path::Path;

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let bindings = cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file(root.join("include/cbindgen.toml")).unwrap())
        .with_src(root.join("src/abi/c.rs"))
        .with_src(root.join("src/abi/export/mod.rs"))
        .generate()
        .unwrap();
    let (mut generated, header) = (Vec::new(), root.join("include/udf.h"));
    bindings.write(&mut generated);
    if std::env::var_os("UDF_BLESS").is_some() {
        std::fs::write(&header, &generated).unwrap();
    }
    assert!(std::fs::read(header).unwrap() == generated, "udf.h is out of date; run this test with UDF_BLESS=1");
}
