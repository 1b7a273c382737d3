//! What hosts on the JVM share. It may change in any release.
