import type { Command, Option } from 'commander';
import { shell } from '../../text/shell.js';

/** A completion script, made from the commands and flags themselves. Values that it does not know complete as files. */
export function completionScript(name: string, program: Command, playbooks: string[]): string {
  const options = program.createHelp().visibleOptions(program);
  const after = new Map<string, readonly string[]>([
    ...options.flatMap(({ long, argChoices }) => (argChoices ? [[`${long}`, argChoices] as const] : [])),
    ...program.commands.map((command) => [command.name(), wordsAfter(command, playbooks)] as const),
    ['--playbook', playbooks],
  ]);
  if (name === 'fish') return fish(program, options, after);
  const prelude = name === 'zsh' ? 'autoload -U +X bashcompinit && bashcompinit\n' : '';
  return prelude + bash(program, after);
}

function wordsAfter(command: Command, playbooks: string[]): readonly string[] {
  const [argument] = command.registeredArguments;
  return argument?.name() === 'playbook'
    ? playbooks
    : (argument?.argChoices ?? command.commands.map((inner) => inner.name()));
}

function bash(program: Command, after: Map<string, readonly string[]>): string {
  const flags = [program, ...program.commands].flatMap((command) =>
    command
      .createHelp()
      .visibleOptions(command)
      .map(({ long }) => long),
  );
  const cases = [...after]
    .filter(([, words]) => words.length > 0)
    .map(([word, words]) => `    ${word}) words=${shell(words.join(' '))} ;;`);
  return `_netdoctor() {
  local word=\${COMP_WORDS[COMP_CWORD]} words=
  [ "$COMP_CWORD" = 1 ] && words=${shell(program.commands.map((command) => command.name()).join(' '))}
  case \${COMP_WORDS[COMP_CWORD - 1]} in
${cases.join('\n')}
  esac
  case $word in -*) words=${shell([...new Set(flags)].join(' '))} ;; esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _netdoctor netdoctor
`;
}

function fish(program: Command, options: Option[], after: Map<string, readonly string[]>): string {
  const values = (word: string): string | undefined => after.get(word)?.join(' ') || undefined;
  const flag = (option: Option): (string | false | undefined)[] => {
    const choices = values(`${option.long}`);
    return ['-l', option.name(), '-d', option.description, ...(choices ? ['-xa', choices] : [option.required && '-r'])];
  };
  const lines = [
    ...options.map(flag),
    ...program.commands.flatMap((command) => {
      const inside = ['-n', `__fish_seen_subcommand_from ${command.name()}`];
      const words = values(command.name());
      return [
        ['-f', '-n', '__fish_use_subcommand', '-a', command.name(), '-d', command.description()],
        ...command.options.map((option) => [...inside, ...flag(option)]),
        ...(words ? [[...inside, '-fa', words]] : []),
      ];
    }),
  ];
  return lines.map((words) => `${shell('complete', '-c', 'netdoctor', words)}\n`).join('');
}
