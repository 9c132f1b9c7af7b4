#!/bin/sh
# Makes Temporal's two databases, or brings them up to this version's schema. It may be run any number of times.
# The argument is the server's `schema` folder. The tool reads SQL_HOST, SQL_PORT, SQL_USER and SQL_PASSWORD.
set -eu
for pair in temporal:temporal temporal_visibility:visibility; do
  tool="temporal-sql-tool --plugin postgres12 --db ${pair%:*}"
  $tool create
  $tool setup-schema -v 0.0
  $tool update-schema -d "$1/postgresql/v12/${pair#*:}/versioned"
done
