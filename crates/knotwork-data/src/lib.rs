//! CSV, Parquet and Arrow files as columns, in memory or streamed.
