"""Results as Plotly figures, one file for each family. No Streamlit here."""
