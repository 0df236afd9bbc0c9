// What puzzle_widget.py sends to the browser.

interface Question {
  title: string;
  call: string;
  picture: string;
  fetched: string[];
  fed: string[];
  waits: boolean;
  answer_name: string | null;
}

interface Truth {
  picture: string;
  misses: Record<string, string>;
  ran: string[];
}

interface Traits {
  guess: string[];
  revealed: boolean;
  _question: Question;
  _truth: Truth | null;
}
