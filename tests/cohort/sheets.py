"""Sheets written in each format, and read with stage 0's checks but without audio."""

import csv
import io

import pytest
import xlsxwriter

from vcd_mandarin.cohort import checks, covariates
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.sheet import read_sheet
from vcd_mandarin.errors import UserError
from vcd_mandarin.settings import load_settings

SIZE = 20


def delimited(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def write_xlsx(path, time_format="mm:ss.0", **tabs):
    with xlsxwriter.Workbook(path, {"default_date_format": time_format}) as book:
        for name, rows in tabs.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def cycle(*values):
    return [values[number % len(values)] for number in range(SIZE)]


def numbered(pattern, rows_each=1):
    return [pattern.format(number // rows_each + 1) for number in range(SIZE)]


class Sheet:
    """Twenty recordings of twenty patients in two classes, until a test changes a column."""

    def __init__(self, folder):
        self.folder, self.class_of = folder, {}
        self.columns = {
            "file": numbered("rec{:02}.wav"),
            "speaker": numbered("P{}"),
            "diagnosis": cycle("healthy", "polyp"),
        }

    def __setitem__(self, name, values):
        self.columns[name] = values

    def __delitem__(self, name):
        del self.columns[name]

    @property
    def rows(self):
        return [list(self.columns), *map(list, zip(*self.columns.values(), strict=True))]

    def listing(self, rows=None, path=None, further=(), **options):
        if path is None:
            path = self.folder / "labels.csv"
            path.write_text(delimited(rows or self.rows), encoding="utf-8")
        settings = load_settings(CohortSettings, None, options)
        listing = read_sheet(path, settings, further)
        for entry in listing.entries:
            entry.speaker = entry.speaker or entry.file
        checks.settle_entries(listing, self.class_of, settings)
        checks.screen_diagnoses(listing, settings)
        covariates.refuse_identifiers(listing)
        checks.screen_classes(listing, self.class_of, settings, 3)
        checks.stop_on_problems(listing, settings)
        covariates.hide_rare_values(listing)
        return listing

    def read(self, field, *arguments, **options):
        return [getattr(entry, field) for entry in self.listing(*arguments, **options).usable()]

    def patients(self, **options):
        return len(set(self.read("speaker", **options)))

    def refusal(self, *arguments, **options):
        with pytest.raises(UserError) as caught:
            self.listing(*arguments, **options)
        return str(caught.value)
