/** What typed text means, or a sentence that says why it means nothing. */
export type Reading<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: string };
