// A closed pipe, as in `reefbell held list | head`, is not an error.
import { codeOf } from '../core/failure.js';
import { runProgram } from './program.js';

process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
});
process.exitCode = await runProgram(process.argv.slice(2), process);
