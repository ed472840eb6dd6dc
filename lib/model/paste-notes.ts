import { z } from 'zod';

/** What the reader of pasted text has to be told beside the numbers. */
export const pasteNotesSchema = z.object({
  warnings: z.array(z.string()),
  logStartCommand: z
    .string()
    .nullable()
    .describe('Prints the log starts that the text lacks; null if it has them all'),
});
export type PasteNotes = z.output<typeof pasteNotesSchema>;
