import { postgresServer } from '../../harness/postgres.js';

/** Vitest's global set-up: one server for the run, in which each test makes a database. */
export default async function setUp(project) {
  const server = await postgresServer(['fsync=off', 'max_connections=200']);
  project.provide('postgres', server.url);
  return server.remove;
}
