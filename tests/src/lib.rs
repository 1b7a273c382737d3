//! End-to-end tests of udf through every host.
