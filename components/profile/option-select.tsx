import type { ReactNode } from 'react';
import { Select } from '@/components/ui/field';
import type { Options } from './field-words';

interface OptionSelectProps {
  options: Options;
  /** The label of the empty choice. */
  none: string;
  value: string;
  disabled?: boolean;
  onChange: (value: string) => void;
}

export function OptionSelect({ options, none, onChange, ...props }: OptionSelectProps): ReactNode {
  return (
    <Select {...props} onChange={(event) => onChange(event.target.value)}>
      <option value="">{none}</option>
      {options.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </Select>
  );
}
