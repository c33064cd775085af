import { load } from './load.js';

const { commandLine, keepCode } = load(__dirname);

process.on('exit', keepCode);
commandLine();
